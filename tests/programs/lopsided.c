/* Gatherv and scatterv at their edges, under each own algorithm. It needs four ranks, and prints
 * the checks that fail. */
#include "src/selector/selector.h"

#include <stdio.h>
#include <string.h>

enum { RANKS = 4, ROOM = 2000, UNTOUCHED = -1 };

static const int COUNTS[RANKS] = {3, 1000, 1, 2};
static const int OFFSETS[RANKS] = {0, ROOM, 2 * ROOM, 3 * ROOM};

static int rank;
static int failures;
static int own[ROOM];
static int all[RANKS * ROOM];

#define CHECK(holds) (void)((holds) || (printf("rank %d: not %s\n", rank, #holds), failures++))

static void fill(void)
{
    memset(own, UNTOUCHED, sizeof own);
    for (int i = 0; i < RANKS * ROOM; i++)
        all[i] = i;
}

static int class_of(int error)
{
    int kind = MPI_SUCCESS;
    MPI_Error_class(error, &kind);
    return kind;
}

/* Many programs pass their buffer's size for the count, and MPIs let them. */
static void spare_room(MPI_Comm comm)
{
    fill();
    CHECK(MPI_Scatterv(all, COUNTS, OFFSETS, MPI_INT, own, ROOM, MPI_INT, 0, comm) == MPI_SUCCESS);
    int last = COUNTS[rank] - 1;
    CHECK(own[last] == OFFSETS[rank] + last && own[last + 1] == UNTOUCHED);
    memset(all, UNTOUCHED, sizeof all);
    const int rooms[RANKS] = {ROOM, ROOM, ROOM, ROOM};
    CHECK(MPI_Gatherv(own, last + 1, MPI_INT, all, rooms, OFFSETS, MPI_INT, 0, comm) ==
          MPI_SUCCESS);
    for (int i = 0; rank == 0 && i < RANKS * ROOM; i++)
        CHECK(all[i] == (i % ROOM < COUNTS[i / ROOM] ? i : UNTOUCHED));
}

/* Rank 1 has nothing, and no buffer for it. The others name theirs by its address. */
static void addresses(MPI_Comm comm)
{
    fill();
    MPI_Aint address = 0;
    MPI_Datatype placed = MPI_DATATYPE_NULL;
    MPI_Get_address(own, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &placed);
    MPI_Type_commit(&placed);
    const int counts[RANKS] = {1, 0, 1, 1};
    MPI_Datatype type = rank == 1 ? MPI_INT : placed;
    CHECK(MPI_Scatterv(all, counts, OFFSETS, MPI_INT, MPI_BOTTOM, counts[rank], type, 2, comm) ==
          MPI_SUCCESS);
    CHECK(own[0] == (rank == 1 ? UNTOUCHED : OFFSETS[rank]));
    own[0]++;
    CHECK(MPI_Gatherv(MPI_BOTTOM, counts[rank], type, all, counts, OFFSETS, MPI_INT, 2, comm) ==
          MPI_SUCCESS);
    CHECK(rank != 2 || (all[0] == 1 && all[ROOM] == ROOM && all[OFFSETS[3]] == OFFSETS[3] + 1));
    MPI_Type_free(&placed);
}

static void errors(MPI_Comm comm)
{
    fill();
    CHECK(class_of(MPI_Gatherv(own, 1, MPI_INT, all, COUNTS, OFFSETS, MPI_INT, RANKS, comm)) ==
          MPI_ERR_ROOT);
    CHECK(class_of(MPI_Scatterv(all, COUNTS, OFFSETS, MPI_INT, own, -1, MPI_INT, 0, comm)) ==
          MPI_ERR_COUNT);
    int room = rank == 3 ? 1 : COUNTS[rank];
    CHECK(class_of(MPI_Scatterv(all, COUNTS, OFFSETS, MPI_INT, own, room, MPI_INT, 0, comm)) ==
          (rank == 3 ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
    CHECK(own[room] == UNTOUCHED);
}

/* Only rank 0 uses the calls with large counts. */
static void mixed_counts(MPI_Comm comm)
{
    fill();
#if MPI_VERSION >= 4
    if (rank == 0) {
        MPI_Scatterv_c(all, (MPI_Count[]){3, 1000, 1, 2},
                       (MPI_Aint[]){OFFSETS[0], OFFSETS[1], OFFSETS[2], OFFSETS[3]}, MPI_INT, own,
                       3, MPI_INT, 0, comm);
        CHECK(own[2] == 2);
        return;
    }
#endif
    MPI_Scatterv(all, COUNTS, OFFSETS, MPI_INT, own, COUNTS[rank], MPI_INT, 0, comm);
    CHECK(own[0] == OFFSETS[rank]);
}

static void under(const char *algorithm, colltune_collective collective, void (*test)(MPI_Comm))
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    colltune_choice choice = ct_choice_named(algorithm);
    CHECK(ct_selector_force(comm, collective, &choice));
    test(comm);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    ct_selector_is_forced = true;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void (*const tests[])(MPI_Comm) = {spare_room, addresses, mixed_counts, errors};
    for (int i = 0; i < 4 * (int)(sizeof tests / sizeof *tests); i++)
        under(i % 2 ? "colltune.linear" : "colltune.binomial",
              i / 2 % 2 ? COLLTUNE_GATHERV : COLLTUNE_SCATTERV, tests[i / 4]);
    MPI_Finalize();
    return failures > 0;
}
