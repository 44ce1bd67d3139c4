/* One-sided transfers. The window spans the team. Each rank of its first half is the origin for one
 * of the second, and an odd rank out takes part only in fences. */
#include "probes/operation.h"

#include "probes/platform.h"
#include "probes/report.h"
#include "probes/tree.h"

#include <string.h>

struct ct_window {
    MPI_Win handle;
    unsigned *memory;
    MPI_Group other_half;
    int partner; /* its rank in the window, or MPI_PROC_NULL */
};

static bool is_origin(const ct_job *job)
{
    return job->rank < job->ranks / 2;
}

static bool is_target(const ct_job *job)
{
    return !is_origin(job) && job->window->partner != MPI_PROC_NULL;
}

static int slots_of(const ct_job *job)
{
    return job->one_sided.aspect == CT_EACH_FURTHER ? ct_stream_length(job->count) : 1;
}

static size_t block_bytes(const ct_job *job)
{
    return (size_t)job->count * CT_ELEMENT_BYTES;
}

/* The group lists the other half backwards, so its ranks are not the window's. */
static void find_partner(const ct_job *job, struct ct_window *window)
{
    int half = job->ranks / 2;
    int first = is_origin(job) ? half : 0;
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Win_get_group(window->handle, &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{first + half - 1, first, -1}}, &window->other_half);
    int in_group = half - 1 - job->rank % half;
    window->partner = MPI_PROC_NULL;
    if (job->rank < 2 * half)
        MPI_Group_translate_ranks(window->other_half, 1, &in_group, all, &window->partner);
    MPI_Group_free(&all);
}

static void open_window(ct_job *job)
{
    struct ct_window *window = ct_allocate(1, sizeof *window);
    MPI_Comm_set_errhandler(job->comm, MPI_ERRORS_RETURN);
    int error =
        MPI_Win_allocate((MPI_Aint)((size_t)slots_of(job) * block_bytes(job)), CT_ELEMENT_BYTES,
                         MPI_INFO_NULL, job->comm, &window->memory, &window->handle);
    MPI_Comm_set_errhandler(job->comm, MPI_ERRORS_ARE_FATAL);
    if (error != MPI_SUCCESS)
        ct_give_up("the MPI cannot make a window for one-sided communication on this transport");
    job->window = window;
    find_partner(job, window);
}

static void close_window(ct_job *job)
{
    MPI_Group_free(&job->window->other_half);
    MPI_Win_free(&job->window->handle);
    free(job->window);
}

static void begin_epoch(const ct_job *job)
{
    const struct ct_window *w = job->window;
    ct_synchronisation by = job->one_sided.synchronisation;
    if (by == CT_FENCE)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->handle);
    else if (by == CT_PSCW && is_origin(job))
        MPI_Win_start(w->other_half, 0, w->handle);
    else if (by == CT_PSCW && is_target(job))
        MPI_Win_post(w->other_half, 0, w->handle);
    else if (is_origin(job))
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->partner, 0, w->handle);
}

static void end_epoch(const ct_job *job)
{
    const struct ct_window *w = job->window;
    ct_synchronisation by = job->one_sided.synchronisation;
    if (by == CT_FENCE)
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->handle);
    else if (by == CT_PSCW && is_origin(job))
        MPI_Win_complete(w->handle);
    else if (by == CT_PSCW && is_target(job))
        MPI_Win_wait(w->handle);
    else if (is_origin(job))
        MPI_Win_unlock(w->partner, w->handle);
}

static void transfer(const ct_job *job, int slot)
{
    const struct ct_window *w = job->window;
    int count = job->count;
    MPI_Aint at = (MPI_Aint)slot * count;
    if (job->one_sided.transfer == CT_PUT)
        MPI_Put(job->input, count, MPI_UNSIGNED, w->partner, at, count, MPI_UNSIGNED, w->handle);
    else if (job->one_sided.transfer == CT_GET)
        MPI_Get(job->output + at, count, MPI_UNSIGNED, w->partner, at, count, MPI_UNSIGNED,
                w->handle);
    else
        MPI_Accumulate(job->input, count, MPI_UNSIGNED, w->partner, at, count, MPI_UNSIGNED,
                       MPI_SUM, w->handle);
}

/* It also keeps a passive target inside MPI, which many transports need to make progress. */
static void meet(const ct_job *job)
{
    int partner = job->window->partner;
    MPI_Sendrecv(NULL, 0, MPI_BYTE, partner, CT_TAG_ANSWER, NULL, 0, MPI_BYTE, partner,
                 CT_TAG_ANSWER, job->comm, MPI_STATUS_IGNORE);
}

typedef struct {
    double issuing_s;
    double epoch_s;
    double until_met_s;
} times;

static times epoch(const ct_job *job, int transfers)
{
    times took = {0};
    double start_s = ct_now_s();
    begin_epoch(job);
    double open_s = ct_now_s();
    for (int slot = 0; is_origin(job) && slot < transfers; slot++)
        transfer(job, slot);
    took.issuing_s = ct_now_s() - open_s;
    end_epoch(job);
    took.epoch_s = ct_now_s() - start_s;
    meet(job);
    took.until_met_s = ct_now_s() - start_s;
    return took;
}

static double time_aspect(ct_job *job)
{
    times one = epoch(job, 1);
    if (job->one_sided.aspect == CT_WHOLE_EPOCH)
        return one.epoch_s;
    if (job->one_sided.aspect == CT_ISSUING)
        return is_origin(job) ? one.issuing_s : 0;
    double all_s = epoch(job, slots_of(job)).until_met_s;
    return is_origin(job) ? ct_gap_s(one.until_met_s, all_s, slots_of(job)) : 0;
}

/* Every slot of the window starts as its rank's input. A target's ends up in its output. */
static void rehearse(ct_job *job)
{
    const struct ct_window *w = job->window;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, job->rank, 0, w->handle);
    for (int slot = 0; slot < slots_of(job); slot++)
        memcpy(w->memory + (size_t)slot * (size_t)job->count, job->input, block_bytes(job));
    MPI_Win_unlock(job->rank, w->handle);
    meet(job);
    epoch(job, slots_of(job));
    if (!is_target(job))
        return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, job->rank, 0, w->handle);
    memcpy(job->output, w->memory, (size_t)slots_of(job) * block_bytes(job));
    MPI_Win_unlock(job->rank, w->handle);
}

/* This finds the partner without the groups, so that it also checks them. */
static bool after_transfer(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    int half = job->ranks / 2;
    ct_transfer kind = job->one_sided.transfer;
    unsigned own = ct_input_value((unsigned)job->rank, index);
    unsigned partners =
        ct_input_value((unsigned)(job->rank + (is_origin(job) ? half : -half)), index);
    if (is_origin(job))
        *value = partners;
    else
        *value = (kind == CT_PUT ? 0 : own) + (kind == CT_GET ? 0 : partners);
    return is_origin(job) ? kind == CT_GET : is_target(job);
}

ct_operation ct_one_sided_operation(ct_one_sided which)
{
    return (ct_operation){CT_ONE,
                          which.aspect == CT_EACH_FURTHER ? CT_STREAM : CT_ONE,
                          .one_sided = which,
                          .open = open_window,
                          .time = time_aspect,
                          .rehearse = rehearse,
                          .expect = after_transfer,
                          .close = close_window};
}
