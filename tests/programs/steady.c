/* Counts the selector's own allocations, with which it is linked by --wrap, and prints how many
 * there were in each algorithm's first call and in the calls after it. */
#include "probes/job.h"
#include "src/algorithms/algorithm.h"
#include "src/selector/selector.h"

static long allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker fixes these names. */
#define COUNTED(name, parameters, arguments) \
    void *__real_##name parameters;          \
    void *__wrap_##name parameters           \
    {                                        \
        allocations++;                       \
        return __real_##name arguments;      \
    }

COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *memory, size_t size), (memory, size))
COUNTED(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
/* NOLINTEND(bugprone-reserved-identifier) */

int main(int argc, char **argv)
{
    ct_selector_is_forced = true;
    MPI_Init(&argc, &argv);
    long counts[2] = {0};
    const ct_algorithm *algorithm = NULL;
    for (int index = 0; (algorithm = ct_own_algorithms[index]); index++) {
        ct_operation operation = ct_collective_operation(algorithm->collective);
        colltune_choice choice = ct_choice_named(algorithm->name);
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        ct_selector_force(comm, algorithm->collective, &choice);
        ct_job job = ct_job_make(&operation, comm, 4096);
        operation.open(&job);
        for (int call = 0; call < 10; call++) {
            allocations = 0;
            operation.run(&job);
            counts[call > 0] += allocations;
        }
        ct_job_free(&job);
        MPI_Comm_free(&comm);
    }
    printf("%ld %ld\n", counts[0], counts[1]);
    return MPI_Finalize();
}
