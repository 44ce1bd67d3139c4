#include "tuner/measure/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0, or the errno of what went wrong. */
static int start(char *const *words, bool to_stderr, const sigset_t *mask, pid_t *pid)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    if (*pid == 0) {
        /* SIGKILL cannot be passed on, but must not leave the job running. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (to_stderr)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(words[0], words);
        _exit(write(report[1], &errno, sizeof errno) < 0);
    }
    int cause = *pid < 0 ? errno : 0;
    close(report[1]);
    if (TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0)
        waitpid(*pid, NULL, 0);
    close(report[0]);
    return cause;
}

/* The launcher gets the terminal's signals by itself, and those of other processes from here. */
colltune_status ct_run_to_end(char *const *words, bool to_stderr, int *outcome,
                              colltune_error *error)
{
    static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < CT_LENGTH(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t pid = 0;
    int cause = start(words, to_stderr, &before, &pid);
    while (!cause && waitpid(pid, outcome, WNOHANG) == 0) {
        siginfo_t got;
        if (sigwaitinfo(&awaited, &got) > 0 && got.si_signo != SIGCHLD && got.si_code == SI_USER)
            kill(pid, got.si_signo);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause ? CT_FAIL(error, COLLTUNE_ERR_RUN, "cannot run %s: %s", words[0], strerror(cause))
                 : COLLTUNE_OK;
}
