/* Sets the user's locale, as many programs do, and then uses libcolltune and MPI. Standard output
 * has only whole numbers. Standard error shows the locale that is in force at the end. */
#include "src/core/colltune.h"

#include <locale.h>
#include <mpi.h>
#include <stdio.h>

static void look_up(const char *path)
{
    colltune_table *table = NULL;
    colltune_error error;
    if (colltune_table_load(path, &table, &error) != COLLTUNE_OK) {
        puts(error.message);
        return;
    }
    colltune_call call = {COLLTUNE_BCAST, {.nodes = 1, .ppn = 2}, .bytes = 64};
    printf("%s %.0f\n",
           colltune_table_lookup(table, COLLTUNE_TARGET_SELECTOR, &call)->choice.algorithm,
           1000 * colltune_table_predict_us(table, COLLTUNE_TARGET_SELECTOR, &call));
    colltune_table_free(table);
}

int main(int argc, char **argv)
{
    if (!setlocale(LC_ALL, ""))
        return 1;
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; rank == 0 && i < argc; i++)
        look_up(argv[i]);
    char data[64] = "";
    for (int call = 0; call < 1500; call++)
        MPI_Bcast(data, sizeof data, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0)
        fprintf(stderr, "a half is %.1f\n", 0.5);
    return 0;
}
