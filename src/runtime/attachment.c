#include "src/runtime/attachment.h"

#include <stddef.h>

atomic_ulong ct_attachment_changes = 1;

static _Thread_local ct_departure *innermost;

static int keyval = MPI_KEYVAL_INVALID;
static void (*destroy_value)(void *value);

static ct_departure *departure_of(MPI_Comm comm)
{
    ct_departure *each = innermost;
    while (each && each->comm != comm)
        each = each->outer;
    return each;
}

static void destroy(void *value)
{
    ct_attachment_changes++;
    destroy_value(value);
}

static int on_deletion(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm;
    (void)key;
    (void)unused;
    if (!innermost || innermost->value != value)
        destroy(value);
    return MPI_SUCCESS;
}

void ct_attachments_start(void (*on_end)(void *value))
{
    destroy_value = on_end;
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
    const ct_departure *leaving = departure_of(comm);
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
    ct_departure *leaving = departure_of(comm);
    if (leaving)
        leaving->value = value;
    return leaving || PMPI_Comm_set_attr(comm, keyval, value) == MPI_SUCCESS;
}

/* A tool's Fortran wrapper may call the C function, so a departure can begin twice. */
void ct_departure_begin(ct_departure *departure, MPI_Comm comm)
{
    *departure = (ct_departure){comm, NULL, innermost};
    if (keyval == MPI_KEYVAL_INVALID || departure_of(comm) ||
        !ct_attachment_find(comm, &departure->value))
        return;
    ct_attachment_changes++;
    innermost = departure;
    if (departure->value)
        PMPI_Comm_delete_attr(comm, keyval);
}

void ct_departure_end(ct_departure *departure, MPI_Comm comm)
{
    innermost = departure->outer;
    if (departure->value && (comm == MPI_COMM_NULL || !ct_attachment_set(comm, departure->value)))
        destroy(departure->value);
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the oldest of them last. */
void ct_call_at_finalize(MPI_Comm_delete_attr_function *last)
{
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}
