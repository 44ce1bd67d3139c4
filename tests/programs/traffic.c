/* traffic RANKS BYTES SEGMENT FANOUT: prints, for each of Open MPI's algorithms, its collective,
 * name and id, and the messages and bytes that its pattern says all ranks send. */
#include "tuner/measure/grid.h"
#include "tuner/mpi/openmpi/algorithms.h"

#include <inttypes.h>

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    colltune_layout layout = {1, (int)strtol(argv[1], NULL, 10)};
    colltune_choice choice = {.segment_bytes = (int)strtol(argv[3], NULL, 10),
                              .fanout = (int)strtol(argv[4], NULL, 10)};
    ct_catalog catalog = {0};
    ct_add_openmpi_algorithms(&catalog);
    for (size_t i = 0; i < catalog.count; i++) {
        const ct_algorithm *algorithm = &catalog.items[i];
        colltune_call call =
            ct_call_snapped(algorithm->collective, layout, strtoull(argv[2], NULL, 10));
        if (algorithm->since_major > 4 ||
            !ct_algorithm_resolve(&catalog, algorithm, &choice, &call))
            continue;
        ct_cost cost = ct_algorithm_cost(&catalog, algorithm, &choice, &call);
        printf("%s %s %d %" PRIu64 " %.0f %.0f\n", ct_collectives[call.collective].name,
               algorithm->name, algorithm->id, call.bytes, cost.sent_messages, cost.sent_bytes);
    }
    free(catalog.items);
    return 0;
}
