/* One value for each of the program's communicators, kept as an attribute. */
#ifndef CT_ATTACHMENT_H
#define CT_ATTACHMENT_H

#include <mpi.h>
#include <stdbool.h>

/* `destroy` gets each value once its communicator has gone. */
void ct_attachments_start(void (*destroy)(void *value));
void ct_attachments_stop(void);

/* False if the handle is invalid. The value is NULL until it has been set. */
bool ct_attachment_find(MPI_Comm comm, void **value);
bool ct_attachment_set(MPI_Comm comm, void *value);

/* Calls `release`, which frees the communicator. That runs the program's own attribute callbacks,
 * which may call collectives when attributes can be neither read nor set, so the value is kept
 * elsewhere meanwhile. */
int ct_attachment_outlast(int (*release)(MPI_Comm *), MPI_Comm *comm);

/* Has MPI_Finalize call `last`, after the program's own callbacks and while MPI still works. */
void ct_call_at_finalize(MPI_Comm_delete_attr_function *last);

#endif
