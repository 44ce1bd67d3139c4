#include "src/core/process_id.h"

#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum { NAME_FIELD = 2, START_FIELD = 22, MOST_BYTES = 1 << 20 };

static uint64_t this_machine(void)
{
    struct stat pids;
    char *boot = NULL;
    if (stat("/proc/self/ns/pid", &pids) != 0 ||
        ct_file_read("/proc/sys/kernel/random/boot_id", MOST_BYTES, &boot, NULL) != COLLTUNE_OK)
        return 0;
    uint64_t machine = ct_text_digest(pids.st_ino, boot, strchr(boot, '\0'));
    free(boot);
    return machine;
}

static ct_process_state look_up(int pid, uint64_t *start_ticks)
{
    char *path = ct_format("/proc/%d/stat", pid);
    char *text = NULL;
    ct_file_read(path, MOST_BYTES, &text, NULL);
    const char *at = text ? strrchr(text, ')') : NULL;
    bool zombie = at && ct_starts_with(at, ") Z");
    for (int field = NAME_FIELD; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    *start_ticks = at ? strtoull(at, NULL, 10) : 0;
    ct_process_state state = !at ? CT_PROCESS_UNSEEN : zombie ? CT_PROCESS_ENDED : CT_PROCESS_RUNS;
    free(text);
    free(path);
    return state;
}

ct_process_id ct_own_process_id(void)
{
    ct_process_id id = {.machine = this_machine(), .pid = getpid()};
    look_up(id.pid, &id.start_ticks);
    return id;
}

ct_process_state ct_process_state_of(const ct_process_id *id)
{
    if (id->machine == 0 || id->machine != this_machine())
        return CT_PROCESS_UNSEEN;
    if (kill(id->pid, 0) != 0 && errno == ESRCH)
        return CT_PROCESS_ENDED;
    uint64_t start_ticks = 0;
    ct_process_state state = look_up(id->pid, &start_ticks);
    return state == CT_PROCESS_RUNS && start_ticks != id->start_ticks ? CT_PROCESS_ENDED : state;
}
