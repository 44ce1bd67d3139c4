/* Gatherv and scatterv. Their sizes play no part in the choice, so even
 * an empty block or a huge one stays with the own algorithm. */
#include "src/algorithms/uneven.h"
#include "src/selector/dispatch.h"

typedef struct {
    const void *buffer;
    int64_t count;
    MPI_Datatype type;
} own_side;

typedef struct {
    const void *buffer;
    ct_numbers counts;
    ct_numbers offsets;
    MPI_Datatype type;
} roots_side;

static bool is_sound(own_side s)
{
    return s.count >= 0 && s.type != MPI_DATATYPE_NULL && s.type && s.buffer != MPI_IN_PLACE &&
           (s.count == 0 || ct_is_buffer(s.buffer, s.type));
}

static bool are_sound(roots_side s, int ranks)
{
    bool any = false;
    for (int rank = 0; s.counts.values && rank < ranks; rank++) {
        if (ct_number(s.counts, rank) < 0)
            return false;
        any |= ct_number(s.counts, rank) > 0;
    }
    return s.counts.values && s.offsets.values && is_sound((own_side){s.buffer, any, s.type});
}

static int serve(colltune_collective collective, own_side own, roots_side all, int root,
                 MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    ct_dispatch call = {state, NULL, 0};
    bool is_root = ct_is_root(&call, root);
    bool in_place = is_root && own.buffer == MPI_IN_PLACE;
    if (state && state->plans[collective] && ct_is_rank(&call, root) &&
        (in_place || is_sound(own)) && (!is_root || are_sound(all, state->size)))
        call.plan = ct_communicator_plan(state, collective, 0);
    if (!call.plan)
        return ct_decline(&call, collective);
    ct_element own_element;
    ct_element roots_element;
    ct_describe(in_place ? all.type : own.type, &own_element);
    ct_describe(is_root ? all.type : own.type, &roots_element);
    ct_uneven_task u = {.own = {(char *)own.buffer, own.count, in_place ? NULL : &own_element},
                        .all = (char *)all.buffer,
                        .element = &roots_element,
                        .counts = all.counts,
                        .offsets = all.offsets};
    ct_begin(&call, &u.task);
    ct_carry_out(&call, &u.task, root);
    return ct_finish(&call);
}

#define DEFINE_BOTH(suffix, count_type, offset_type, large)                                   \
    int ct_serve_gatherv##suffix(CT_SEND(count_type), CT_RECEIVE_V(count_type, offset_type),  \
                                 int root, MPI_Comm comm)                                     \
    {                                                                                         \
        roots_side all = {recvbuf, {recvcounts, large}, {displs, large}, recvtype};           \
        return serve(COLLTUNE_GATHERV, (own_side){CT_SENT}, all, root, comm);                 \
    }                                                                                         \
                                                                                              \
    int ct_serve_scatterv##suffix(CT_SEND_V(count_type, offset_type), CT_RECEIVE(count_type), \
                                  int root, MPI_Comm comm)                                    \
    {                                                                                         \
        roots_side all = {sendbuf, {sendcounts, large}, {displs, large}, sendtype};           \
        return serve(COLLTUNE_SCATTERV, (own_side){CT_RECEIVED}, all, root, comm);            \
    }

DEFINE_BOTH(, int, int, false)

#if MPI_VERSION >= 4
_Static_assert(sizeof(MPI_Aint) == 8, "offsets are read like counts");
DEFINE_BOTH(_c, MPI_Count, MPI_Aint, true)
#endif
