#include "probes/steering/conf.h"

#include "probes/report.h"
#include "src/core/file.h"
#include "src/core/memory.h"

#include <string.h>

enum { MAX_CONF_BYTES = 1 << 16 };

void ct_read_conf(const char *directory, const char *file,
                  void (*set)(const char *name, const char *value))
{
    char *path = ct_format("%s/%s", directory, file);
    char *text = NULL;
    if (ct_file_read(path, MAX_CONF_BYTES, &text, NULL) != COLLTUNE_OK)
        ct_give_up("a node cannot read %s; use a --dir that all nodes share", path);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "=");
        if (line && *name != '#')
            set(name, line);
    }
    free(text);
    free(path);
}
