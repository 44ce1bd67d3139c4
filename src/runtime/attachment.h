/* One value for each of the program's communicators, kept as an attribute. */
#ifndef CT_ATTACHMENT_H
#define CT_ATTACHMENT_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

/* `on_end` gets each value once its communicator has gone. */
void ct_attachments_start(void (*on_end)(void *value));
void ct_attachments_stop(void);

/* False if the handle is invalid. The value is NULL until it has been set. */
bool ct_attachment_find(MPI_Comm comm, void **value);
bool ct_attachment_set(MPI_Comm comm, void *value);

/* It changes before a communicator's handle can be given out again. It is never 0. */
extern atomic_ulong ct_attachment_changes;

static inline unsigned long ct_attachments_epoch(void)
{
    return atomic_load_explicit(&ct_attachment_changes, memory_order_acquire);
}

/* A communicator that this thread is freeing. That runs the program's own attribute callbacks,
 * which may call collectives when attributes can be neither read nor set, so the value is kept here
 * meanwhile. They may also free other communicators. */
typedef struct ct_departure {
    MPI_Comm comm;
    void *value;
    struct ct_departure *outer;
} ct_departure;

/* Around the call that frees it. Afterwards the handle is MPI_COMM_NULL, unless that failed. */
void ct_departure_begin(ct_departure *departure, MPI_Comm comm);
void ct_departure_end(ct_departure *departure, MPI_Comm comm);

/* Has MPI_Finalize call `last`, after the program's own callbacks and while MPI still works. */
void ct_call_at_finalize(MPI_Comm_delete_attr_function *last);

#endif
