/* pieces RANKS:BYTES...: makes each allreduce once, on the first RANKS ranks, and prints the most
 * bytes that rank 0's operation was given at a time. That tells algorithms apart in any MPI. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int most_elements;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void add(void *in, void *sum, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)sum)[i] += ((const int *)in)[i];
    most_elements = *count > most_elements ? *count : most_elements;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(add, 1, &op);
    for (int i = 1; i < argc; i++) {
        char *rest = NULL;
        long ranks = strtol(argv[i], &rest, 10);
        size_t count = strtoul(rest + 1, NULL, 10) / sizeof(int);
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks, rank, &comm);
        int *both = calloc(2 * count, sizeof(int));
        most_elements = 0;
        if (rank < ranks)
            MPI_Allreduce(both, both + count, (int)count, MPI_INT, op, comm);
        if (rank == 0)
            printf("%zu\n", (size_t)most_elements * sizeof(int));
        free(both);
        MPI_Comm_free(&comm);
    }
    MPI_Op_free(&op);
    return MPI_Finalize();
}
