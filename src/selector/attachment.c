#include "src/selector/attachment.h"

#include <stddef.h>

/* A communicator that this thread is freeing. Its callbacks may free others. */
typedef struct departure {
    MPI_Comm comm;
    void *value;
    struct departure *outer;
} departure;

static _Thread_local departure *innermost;

static int keyval = MPI_KEYVAL_INVALID;
static void (*destroy_value)(void *value);

static departure *departure_of(MPI_Comm comm)
{
    departure *each = innermost;
    while (each && each->comm != comm)
        each = each->outer;
    return each;
}

static int on_deletion(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm;
    (void)key;
    (void)unused;
    if (!innermost || innermost->value != value)
        destroy_value(value);
    return MPI_SUCCESS;
}

void ct_attachments_start(void (*destroy)(void *value))
{
    destroy_value = destroy;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &keyval, NULL);
}

void ct_attachments_stop(void)
{
    void *value = NULL;
    if (ct_attachment_find(MPI_COMM_WORLD, &value) && value)
        PMPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
    PMPI_Comm_free_keyval(&keyval);
}

bool ct_attachment_find(MPI_Comm comm, void **value)
{
    const departure *leaving = departure_of(comm);
    if (leaving) {
        *value = leaving->value;
        return true;
    }
    void *attribute = NULL;
    int found = 0;
    if (comm == MPI_COMM_NULL || !comm ||
        PMPI_Comm_get_attr(comm, keyval, &attribute, &found) != MPI_SUCCESS)
        return false;
    *value = found ? attribute : NULL;
    return true;
}

bool ct_attachment_set(MPI_Comm comm, void *value)
{
    departure *leaving = departure_of(comm);
    if (leaving)
        leaving->value = value;
    return leaving || PMPI_Comm_set_attr(comm, keyval, value) == MPI_SUCCESS;
}

int ct_attachment_outlast(int (*release)(MPI_Comm *), MPI_Comm *comm)
{
    void *value = NULL;
    if (keyval == MPI_KEYVAL_INVALID || !comm || !ct_attachment_find(*comm, &value))
        return release(comm);
    departure leaving = {*comm, value, innermost};
    innermost = &leaving;
    if (value)
        PMPI_Comm_delete_attr(*comm, keyval);
    int error = release(comm);
    innermost = leaving.outer;
    if (leaving.value && (*comm == MPI_COMM_NULL || !ct_attachment_set(*comm, leaving.value)))
        destroy_value(leaving.value);
    return error;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the oldest of them last. */
void ct_call_at_finalize(MPI_Comm_delete_attr_function *last)
{
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}
