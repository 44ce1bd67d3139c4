/* Ranks send contiguous blocks, and receive them as the columns of a matrix.
 *
 *   columns alltoall    the textbook transpose
 *   columns allgather   each rank contributes one column */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 2, MOST_RANKS = 16 };

static int value(int from, int to, int row)
{
    return 10000 * (from + 1) + 100 * to + row;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 2 || ranks > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    bool transposes = strcmp(argv[1], "alltoall") == 0;
    int sent[ROWS * MOST_RANKS];
    int matrix[ROWS * MOST_RANKS] = {0};
    for (int i = 0; i < ROWS * ranks; i++)
        sent[i] = value(rank, i / ROWS, i % ROWS);

    MPI_Datatype strided = MPI_DATATYPE_NULL;
    MPI_Datatype column = MPI_DATATYPE_NULL;
    MPI_Type_vector(ROWS, 1, ranks, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(int), &column);
    MPI_Type_commit(&column);
    (transposes ? MPI_Alltoall : MPI_Allgather)(sent, ROWS, MPI_INT, matrix, 1, column,
                                                MPI_COMM_WORLD);
    int wrong = 0;
    int all_wrong = 0;
    for (int i = 0; i < ROWS * ranks; i++)
        wrong += matrix[i] != value(i % ranks, transposes ? rank : 0, i / ranks);
    MPI_Reduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d wrong\n", all_wrong);
    MPI_Type_free(&column);
    MPI_Type_free(&strided);
    return MPI_Finalize();
}
