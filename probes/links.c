/* The point-to-point quantities. Each rank of the team's first half sends to one of the second. */
#include "probes/operation.h"

#include "probes/platform.h"
#include "probes/tree.h"

#include <string.h>

enum { LONGEST_STREAM = 16 };

static bool sends(const ct_job *job)
{
    return job->rank < job->ranks / 2;
}

static int partner(const ct_job *job)
{
    return (job->rank + job->ranks / 2) % job->ranks;
}

static void send_block(const ct_job *job)
{
    MPI_Send(job->input, job->count, MPI_UNSIGNED, partner(job), CT_TAG_DATA, job->comm);
}

static void receive_block(const ct_job *job)
{
    MPI_Recv(job->output, job->count, MPI_UNSIGNED, partner(job), CT_TAG_DATA, job->comm,
             MPI_STATUS_IGNORE);
}

/* Returns, on the rank that began it, how long a round trip took. */
static double round_trip(const ct_job *job, bool begins)
{
    double start_s = ct_now_s();
    if (begins)
        send_block(job);
    receive_block(job);
    if (!begins)
        send_block(job);
    return begins ? ct_now_s() - start_s : 0;
}

static double half_round_trip(ct_job *job)
{
    int trips = job->count > 1024 ? 1 : 4;
    double total_s = 0;
    for (int trip = 0; trip < trips; trip++)
        total_s += round_trip(job, sends(job));
    return total_s / (2 * trips);
}

/* How long starting a send keeps the processor. */
static double send_overhead(ct_job *job)
{
    if (!sends(job)) {
        receive_block(job);
        return 0;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    double start_s = ct_now_s();
    MPI_Isend(job->input, job->count, MPI_UNSIGNED, partner(job), CT_TAG_DATA, job->comm, &request);
    double time_s = ct_now_s() - start_s;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return time_s;
}

/* How long it takes to receive a message that has had a round trip's time to arrive. */
static double receive_overhead(ct_job *job)
{
    double trip_s = round_trip(job, !sends(job));
    if (sends(job)) {
        send_block(job);
        return 0;
    }
    ct_wait_until(ct_now_s() + trip_s);
    double start_s = ct_now_s();
    receive_block(job);
    return ct_now_s() - start_s;
}

/* Sends `length` messages at once, and returns the time until the partner has confirmed them. */
static double stream(const ct_job *job, int length)
{
    MPI_Request requests[LONGEST_STREAM];
    double start_s = ct_now_s();
    for (int i = 0; i < length; i++) {
        if (sends(job))
            MPI_Isend(job->input, job->count, MPI_UNSIGNED, partner(job), CT_TAG_DATA, job->comm,
                      &requests[i]);
        else
            MPI_Irecv(job->output + (size_t)i * (size_t)job->count, job->count, MPI_UNSIGNED,
                      partner(job), CT_TAG_DATA, job->comm, &requests[i]);
    }
    for (int i = 0; i < length; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    if (sends(job))
        MPI_Recv(NULL, 0, MPI_BYTE, partner(job), CT_TAG_ANSWER, job->comm, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, partner(job), CT_TAG_ANSWER, job->comm);
    return ct_now_s() - start_s;
}

/* What each further message adds to a stream. */
static double gap(ct_job *job)
{
    int length = ct_stream_length(job->count);
    double one_s = stream(job, 1);
    double all_s = stream(job, length);
    return sends(job) ? ct_gap_s(one_s, all_s, length) : 0;
}

static void clear_output(ct_job *job)
{
    memset(job->output, 0, (size_t)job->count * CT_ELEMENT_BYTES);
}

static double reduction(ct_job *job)
{
    double start_s = ct_now_s();
    MPI_Reduce_local(job->input, job->output, job->count, MPI_UNSIGNED, MPI_SUM);
    return ct_now_s() - start_s;
}

static double copy(ct_job *job)
{
    double start_s = ct_now_s();
    memcpy(job->output, job->input, (size_t)job->count * CT_ELEMENT_BYTES);
    return ct_now_s() - start_s;
}

static bool partners_input(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    *value = ct_input_value((unsigned)partner(job), index);
    return !sends(job);
}

static bool own_input(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    *value = ct_input_value((unsigned)job->rank, index);
    return true;
}

const ct_operation ct_link_operations[CT_ONE_SIDED] = {
    [CT_HALF_ROUND_TRIP] = {CT_ONE, CT_ONE, .time = half_round_trip, .expect = partners_input},
    [CT_SEND_OVERHEAD] = {CT_ONE, CT_ONE, .time = send_overhead, .expect = partners_input},
    [CT_RECEIVE_OVERHEAD] = {CT_ONE, CT_ONE, .time = receive_overhead, .expect = partners_input},
    [CT_GAP] = {CT_ONE, CT_STREAM, .time = gap, .expect = partners_input},
    [CT_SHARED_GAP] = {CT_ONE, CT_STREAM, .time = gap, .expect = partners_input},
    [CT_REDUCTION] = {CT_ONE, CT_ONE, .prepare = clear_output, .time = reduction,
                      .expect = own_input},
    [CT_COPY] = {CT_ONE, CT_ONE, .time = copy, .expect = own_input},
};
