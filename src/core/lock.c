/* A process makes a lock file that is named after itself, and holds the lock if it then finds no
 * other. Since no name is used twice, anyone can safely remove a dead process's file. */
#include "src/core/lock.h"

#include "src/core/directory.h"
#include "src/core/lines.h"
#include "src/core/memory.h"
#include "src/core/process_id.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OWNER "%" PRIx64 "-%d-%" PRIu64

/* A holder touches its file, to show other machines that it is alive. */
enum { RENEWAL_S = 2, LEASE_S = 30, MEAN_NAP_US = 20000 };

struct ct_lock {
    char *directory;
    char *prefix; /* of every lock file's name */
    char *path;   /* of this process's */
    pthread_t renewer;
    sem_t released;
};

/* In rising order of what they say about the lock. */
typedef enum { ABANDONED, MAYBE_HELD, HELD } standing;

/* By the file system's clock, on which all nodes agree. */
typedef struct {
    time_t first_try, now;
} moments;

/* NFS may answer stat from its cache, but not once the file is opened. */
static time_t touched_at(const char *path)
{
    struct stat facts = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0)
        close(file);
    return stat(path, &facts) == 0 ? facts.st_mtime : 0;
}

static standing standing_of(const char *path, const ct_process_id *owner, moments when)
{
    ct_process_state state = ct_process_state_of(owner);
    if (state != CT_PROCESS_UNSEEN)
        return state == CT_PROCESS_RUNS ? HELD : ABANDONED;
    time_t touched = touched_at(path);
    return touched > when.first_try ? HELD : when.now - touched > LEASE_S ? ABANDONED : MAYBE_HELD;
}

/* Removes the abandoned lock files, and sets *others to the highest standing of the rest. */
static bool survey(const ct_lock *lock, moments when, standing *others)
{
    DIR *folder = opendir(lock->directory);
    if (!folder)
        return false;
    *others = ABANDONED;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        ct_process_id owner = {0};
        if (!ct_starts_with(entry->d_name, lock->prefix) ||
            strcmp(entry->d_name, basename(lock->path)) == 0 ||
            sscanf(entry->d_name + strlen(lock->prefix), OWNER, &owner.machine, &owner.pid,
                   &owner.start_ticks) != 3)
            continue;
        char *path = ct_format("%s/%s", lock->directory, entry->d_name);
        standing found = standing_of(path, &owner, when);
        if (found == ABANDONED)
            unlink(path);
        *others = found > *others ? found : *others;
        free(path);
    }
    return closedir(folder) == 0;
}

/* Two that try at once both step back, and naps of random length part them. */
static colltune_status contend(const ct_lock *lock, double patience_s, colltune_error *error)
{
    unsigned seed = (unsigned)getpid();
    for (moments when = {0};;) {
        int file = open(lock->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 || close(file) != 0)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write in %s: %s", lock->directory,
                           strerror(errno));
        when.now = touched_at(lock->path);
        when.first_try = when.first_try ? when.first_try : when.now;
        standing others = HELD;
        if (!survey(lock, when, &others))
            return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", lock->directory,
                           strerror(errno));
        if (others == ABANDONED)
            return COLLTUNE_OK;
        if (others == HELD && patience_s <= 0)
            return CT_FAIL(error, COLLTUNE_ERR_IO,
                           "another colltune is at work in %s; wait for it to end",
                           lock->directory);
        unlink(lock->path);
        usleep((useconds_t)rand_r(&seed) % (2 * MEAN_NAP_US));
        patience_s -= others == HELD ? 1e-6 * MEAN_NAP_US : 0;
    }
}

static void *renew(void *context)
{
    ct_lock *lock = context;
    while (sem_timedwait(&lock->released, &(struct timespec){.tv_sec = time(NULL) + RENEWAL_S}))
        utimensat(AT_FDCWD, lock->path, NULL, 0);
    return NULL;
}

static void discard(ct_lock *lock)
{
    unlink(lock->path);
    sem_destroy(&lock->released);
    free(lock->path);
    free(lock->prefix);
    free(lock->directory);
    free(lock);
}

colltune_status ct_lock_take(const char *path, double patience_s, ct_lock **lock,
                             colltune_error *error)
{
    ct_process_id own = ct_own_process_id();
    ct_lock *taken = ct_allocate(1, sizeof *taken);
    taken->directory = ct_parent_of(path);
    taken->prefix = ct_format(".%.100s.lock-", basename(path));
    taken->path = ct_format("%s/%s" OWNER, taken->directory, taken->prefix, own.machine, own.pid,
                            own.start_ticks);
    sem_init(&taken->released, 0, 0);
    colltune_status status = contend(taken, patience_s, error);
    int cause = status == COLLTUNE_OK ? pthread_create(&taken->renewer, NULL, renew, taken) : 0;
    if (cause)
        status = CT_FAIL(error, COLLTUNE_ERR_IO, "cannot lock %s: %s", path, strerror(cause));
    if (status == COLLTUNE_OK)
        *lock = taken;
    else
        discard(taken);
    return status;
}

colltune_status ct_lock_check(const ct_lock *lock, colltune_error *error)
{
    return !lock || utimensat(AT_FDCWD, lock->path, NULL, 0) == 0
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_IO,
                         "the lock on %s is lost, maybe to another colltune: %s", lock->directory,
                         strerror(errno));
}

void ct_lock_release(ct_lock *lock)
{
    if (!lock)
        return;
    sem_post(&lock->released);
    pthread_join(lock->renewer, NULL);
    discard(lock);
}
