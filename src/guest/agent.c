#include "src/guest/agent.h"

#include "src/core/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A rank keeps what it has been given. The variables that are not colltune's own are lists. */
static void restore(const char *name, const char *value)
{
    const char *given = getenv(name);
    if (given && (strncmp(name, "COLLTUNE_", 9) == 0 || strncmp(given, value, strlen(value)) == 0))
        return;
    char *whole = given && *given ? ct_format("%s:%s", value, given) : ct_format("%s", value);
    setenv(name, whole, 1);
    free(whole);
}

/* As mpirun looks for it: in the folders of --path, on the PATH, and in the working directory. */
static void start(char **words)
{
    const char *given = getenv("OMPI_exec_path");
    const char *usual = getenv("PATH");
    char *folders = ct_format("%s:%s:.", given ? given : "", usual ? usual : "");
    for (char *rest = folders, *folder; !strchr(*words, '/') && (folder = strsep(&rest, ":"));) {
        char *path = ct_format("%s/%s", folder, *words);
        if (*folder)
            execv(path, words);
        free(path);
    }
    free(folders);
    execvp(*words, words);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(CT_AGENT_FILE " is started by Open MPI; see colltune run --help\n", stderr);
        return 2;
    }
    for (size_t i = 0; environ[i]; i++) {
        if (strncmp(environ[i], CT_AGENT_PREFIX, strlen(CT_AGENT_PREFIX)) != 0)
            continue;
        char *name = ct_format("%s", environ[i] + strlen(CT_AGENT_PREFIX));
        char *value = name;
        strsep(&value, "=");
        restore(name, value ? value : "");
        free(name);
    }
    start(argv + 1);
    fprintf(stderr, "colltune: cannot run %s: %s\n", argv[1], strerror(errno));
    return 127;
}
