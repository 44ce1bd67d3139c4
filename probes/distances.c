#include "probes/distances.h"

#include "probes/platform.h"
#include "probes/protocol.h"
#include "probes/report.h"
#include "src/core/measurement.h"

/* The first trip makes the connection or wakes the other rank, so only the second is timed. */
static double half_round_trip_s(const ct_tree *tree, int other)
{
    char message[CT_DISTANT_HOP_BYTES] = {0};
    double start_s = 0;
    for (int trip = 0; trip < 2; trip++) {
        start_s = ct_now_s();
        if (tree->rank == 0)
            MPI_Send(message, sizeof message, MPI_BYTE, other, CT_TAG_DATA, tree->comm);
        MPI_Recv(message, sizeof message, MPI_BYTE, other, CT_TAG_DATA, tree->comm,
                 MPI_STATUS_IGNORE);
        if (tree->rank != 0)
            MPI_Send(message, sizeof message, MPI_BYTE, other, CT_TAG_DATA, tree->comm);
    }
    return (ct_now_s() - start_s) / 2;
}

/* Each round visits every distance, so that a change over time does not look like a step. */
void ct_report_distances(const ct_tree *tree)
{
    int rungs = ct_distances_within(tree->ranks);
    int rounds = ct_simulated ? 1 : CT_DISTANCE_ROUNDS;
    double times_s[CT_MAX_DISTANCES][CT_DISTANCE_ROUNDS] = {0};
    for (int round = 0; round < rounds; round++) {
        for (int rung = 0; rung < rungs; rung++) {
            int far = ct_distance_at(rung);
            if (tree->rank == 0 || tree->rank == far)
                times_s[rung][round] = half_round_trip_s(tree, tree->rank == 0 ? far : 0);
        }
    }
    /* Rank 0 is about to wait for input, and must not leave a message half sent. */
    double nothing = 0;
    ct_tree_share(tree, &nothing, sizeof nothing);
    ct_tree_max(tree, &nothing, 1);
    for (int rung = 0; rung < rungs; rung++) {
        ct_sort(times_s[rung], (size_t)rounds, sizeof(double), ct_order_doubles);
        ct_reply("sample %d %.6e 0 %d right", rung, times_s[rung][rounds / 2], rounds);
    }
}
