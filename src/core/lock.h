/* Keeps two colltunes from changing one file, on any nodes. It uses lock files, since a cluster's
 * file system may have no locks, or only ones that hold within a node. */
#ifndef CT_LOCK_H
#define CT_LOCK_H

#include "src/core/status.h"

typedef struct ct_lock ct_lock;

/* Waits `patience_s` for a holder that is alive. The lock of one that was killed is taken over: at
 * once on its own machine, and elsewhere when its lease has run out. */
colltune_status ct_lock_take(const char *path, double patience_s, ct_lock **lock,
                             colltune_error *error);

/* Fails if the lock was taken over, as it can be while this process is suspended. Accepts NULL. */
colltune_status ct_lock_check(const ct_lock *lock, colltune_error *error);

/* Accepts NULL. */
void ct_lock_release(ct_lock *lock);

#endif
