#include "tuner/system/process.h"

#include "src/core/memory.h"
#include "tuner/system/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 1 << 16, COMPLAINTS_SIZE = 1400, POLL_MS = 100, EXIT_POLL_MS = 2 };

/* A launcher needs a moment to take down its ranks on other nodes. */
static const double TEARDOWN_S = 10;

struct ct_process {
    pid_t pid;                 /* also its process group */
    int input, output, errors; /* -1 once closed */
    size_t held, consumed;
    char pending[LINE_SIZE];
    char complaints[COMPLAINTS_SIZE];
};

enum { INPUT, OUTPUT, ERRORS, FAILURE, CHANNEL_COUNT };

/* In its own group, so that Ctrl-C reaches only colltune, which then stops it in good order. */
__attribute__((noreturn)) static void become(char *const *argv, int channels[][2])
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    for (int stream = INPUT; stream <= ERRORS; stream++)
        dup2(channels[stream][1], stream);
    execvp(argv[0], argv);
    int cause = errno;
    _exit(write(channels[FAILURE][1], &cause, sizeof cause) > 0 ? 127 : 126);
}

static void close_channel(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* The input is a socket, since writing to a closed one can fail without a signal. */
static int open_channels(int channels[][2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels[INPUT]) != 0)
        return errno;
    for (int i = OUTPUT; i < CHANNEL_COUNT; i++)
        if (pipe2(channels[i], O_CLOEXEC) != 0)
            return errno;
    return 0;
}

colltune_status ct_process_start(char *const *argv, ct_process **process, colltune_error *error)
{
    int channels[CHANNEL_COUNT][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    int cause = open_channels(channels);
    pid_t pid = cause ? -1 : fork();
    if (pid == 0)
        become(argv, channels);
    cause = cause || pid > 0 ? cause : errno;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        close_channel(&channels[i][1]);
    if (pid > 0 && read(channels[FAILURE][0], &cause, sizeof cause) > 0)
        waitpid(pid, NULL, 0);
    for (int i = cause ? INPUT : FAILURE; i < CHANNEL_COUNT; i++)
        close_channel(&channels[i][0]);
    if (cause)
        return CT_FAIL(error, COLLTUNE_ERR_RUN, "cannot run the launcher %s: %s", argv[0],
                       strerror(cause));
    *process = ct_allocate(1, sizeof **process);
    (*process)->pid = pid;
    (*process)->input = channels[INPUT][0];
    (*process)->output = channels[OUTPUT][0];
    (*process)->errors = channels[ERRORS][0];
    return COLLTUNE_OK;
}

/* A failure shows when the answer does not come. */
void ct_process_say(ct_process *process, const char *line)
{
    char *text = ct_format("%s\n", line);
    send(process->input, text, strlen(text), MSG_NOSIGNAL);
    free(text);
}

static size_t read_some(int *descriptor, char *buffer, size_t size)
{
    ssize_t count = read(*descriptor, buffer, size);
    if (count <= 0)
        close_channel(descriptor);
    return count > 0 ? (size_t)count : 0;
}

static void take_in(ct_process *p, int timeout_ms)
{
    struct pollfd streams[] = {{p->output, POLLIN, 0}, {p->errors, POLLIN, 0}};
    if (poll(streams, 2, timeout_ms) <= 0)
        return;
    if (streams[0].revents) {
        /* No reply is this long, so it is chatter. */
        p->held = p->held == LINE_SIZE ? 0 : p->held;
        p->held += read_some(&p->output, p->pending + p->held, LINE_SIZE - p->held);
    }
    if (streams[1].revents) {
        char chunk[4096];
        int count = (int)read_some(&p->errors, chunk, sizeof chunk);
        size_t used = strlen(p->complaints);
        snprintf(p->complaints + used, COMPLAINTS_SIZE - used, "%.*s", count, chunk);
    }
}

ct_response ct_process_listen(ct_process *p, double deadline_s, char **line)
{
    memmove(p->pending, p->pending + p->consumed, p->held - p->consumed);
    p->held -= p->consumed;
    p->consumed = 0;
    for (;;) {
        char *end = memchr(p->pending, '\n', p->held);
        if (end) {
            *end = '\0';
            p->consumed = (size_t)(end + 1 - p->pending);
            *line = p->pending;
            return CT_ANSWERED;
        }
        if (ct_check_interrupt(NULL) != COLLTUNE_OK)
            return CT_INTERRUPTED;
        if (p->output < 0)
            return CT_ENDED;
        if (ct_clock_s() > deadline_s)
            return CT_TIMED_OUT;
        take_in(p, POLL_MS);
        ct_progress_tick();
    }
}

const char *ct_process_complaints(ct_process *process)
{
    for (int i = 0; i < 3 && process->errors >= 0; i++)
        take_in(process, POLL_MS);
    return process->complaints;
}

/* It is left unreaped, so that its group's number cannot pass to another process. */
static bool leaves_within(ct_process *p, double seconds)
{
    for (double deadline_s = ct_clock_s() + seconds;;) {
        siginfo_t child = {0};
        if (waitid(P_PID, (id_t)p->pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid)
            return true;
        if (ct_clock_s() >= deadline_s)
            return false;
        p->held = 0;
        take_in(p, EXIT_POLL_MS);
    }
}

void ct_process_stop(ct_process *process, double patience_s)
{
    if (!process)
        return;
    close_channel(&process->input);
    if (!leaves_within(process, patience_s)) {
        kill(-process->pid, SIGTERM);
        leaves_within(process, TEARDOWN_S);
    }
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    close_channel(&process->output);
    close_channel(&process->errors);
    free(process);
}
