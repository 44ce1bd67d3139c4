/* demanding KIND: an ordinary MPI program that uses one demanding part of MPI, to be run with the
 * selector preloaded. It aborts, naming the line, at the first thing that is not as MPI says. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(__LINE__))

static int rank, ranks;

__attribute__((noreturn)) static void fail(int line)
{
    fprintf(stderr, "demanding.c:%d does not hold on rank %d\n", line, rank);
    abort();
}

static void require_sum(MPI_Comm comm, int value)
{
    int size = 0;
    int sum = 0;
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm);
    REQUIRE(sum == size * value);
}

static void *work_alone(void *comm)
{
    for (int round = 0; round < 20; round++) {
        MPI_Comm own = MPI_COMM_NULL;
        MPI_Comm_dup(*(MPI_Comm *)comm, &own);
        for (int i = 0; i < 5; i++)
            require_sum(i % 2 ? own : *(MPI_Comm *)comm, round + i);
        MPI_Comm_free(&own);
    }
    return NULL;
}

static void threads(void)
{
    enum { THREADS = 3 };
    pthread_t workers[THREADS];
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, work_alone, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static int handled;
static MPI_Comm handled_on;

static int handled_code;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static void handle(MPI_Comm *comm, int *code, ...)
{
    handled++;
    handled_code = *code;
    handled_on = *comm;
}

static void require_error(int code, int expected, MPI_Comm comm)
{
    int kind = MPI_SUCCESS;
    /* MPICH 5 returns success once a handler has seen the error. */
    MPI_Error_class(code == MPI_SUCCESS ? handled_code : code, &kind);
    REQUIRE(kind == expected && handled == 1 && handled_on == comm);
    handled = 0;
}

static void errors(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &comm);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    double data[4] = {0};
    require_sum(comm, 1);
    require_error(MPI_Bcast(data, 1, MPI_DOUBLE, 2, comm), MPI_ERR_ROOT, comm);
    require_error(MPI_Bcast(data, -1, MPI_DOUBLE, 0, comm), MPI_ERR_COUNT, comm);
    require_error(MPI_Bcast(data, 1, MPI_DATATYPE_NULL, 0, comm), MPI_ERR_TYPE, comm);
    require_error(MPI_Allreduce(data, data + 1, 1, MPI_DOUBLE, MPI_BAND, comm), MPI_ERR_OP, comm);
    require_error(MPI_Allreduce(data, data + 1, 1, MPI_DOUBLE, MPI_OP_NULL, comm), MPI_ERR_OP,
                  comm);
    /* This one only shows in a message of the selector's own. */
    int code = MPI_Bcast(data, rank % 2 ? 1 : 2, MPI_DOUBLE, 0, comm);
    if (rank % 2)
        require_error(code, MPI_ERR_TRUNCATE, comm);
    require_sum(comm, 2);
}

static int copies;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static int count_copy(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)extra, (void)value, (void)copy;
    *keep = 0;
    copies++;
    return MPI_SUCCESS;
}

static void communicators(void)
{
    /* Neither the program's attributes nor its pending receives notice the selector. */
    int key = 0;
    int message = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    require_sum(MPI_COMM_WORLD, 3);
    MPI_Send(&ranks, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(copies == 0 && message == ranks);

    /* A freed handle comes back for a communicator of another size. */
    MPI_Comm comm = MPI_COMM_NULL;
    for (int round = 0; round < 30; round++) {
        MPI_Comm_split(MPI_COMM_WORLD, rank % (1 + round % 3), -rank, &comm);
        require_sum(comm, round);
        MPI_Comm_free(&comm);
    }
    require_sum(MPI_COMM_SELF, 4);

    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &comm);
    MPI_Intercomm_create(comm, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &inter);
    int side = rank % 2;
    int other_side = -1;
    MPI_Allreduce(&side, &other_side, 1, MPI_INT, MPI_MAX, inter);
    REQUIRE(other_side == 1 - side);
}

static void addresses(void)
{
    int value = rank == 1 ? 42 : 0;
    MPI_Aint address = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Get_address(&value, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(MPI_BOTTOM, 1, type, 1, MPI_COMM_WORLD);
    REQUIRE(value == 42);

    /* A predefined type with a gap. */
    struct {
        double value;
        int where;
    } best[9], mine[9];
    for (int i = 0; i < 9; i++) {
        mine[i].value = i % ranks == rank;
        mine[i].where = rank;
    }
    MPI_Allreduce(mine, best, 9, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    for (int i = 0; i < 9; i++)
        REQUIRE(best[i].value == 1 && best[i].where == i % ranks);
}

/* One rank describes the data as many elements, and the other as one. */
static void huge(void)
{
    enum { COUNT = (1 << 28) + 3 };
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(COUNT, MPI_DOUBLE, &whole);
    MPI_Type_commit(&whole);
    double *data = calloc(COUNT, sizeof *data);
    REQUIRE(data);
    data[0] = data[COUNT - 1] = rank == 0;
    MPI_Bcast(data, rank ? 1 : COUNT, rank ? whole : MPI_DOUBLE, 0, MPI_COMM_WORLD);
    REQUIRE(data[0] == 1 && data[COUNT - 1] == 1);
    free(data);
}

/* Each of these needs a communicator that the selector cannot make. */
static void crowds(void)
{
    enum { MANY = 1200 };
    static MPI_Comm copies_made[MANY];
    for (int i = 0; i < MANY; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copies_made[i]);
        require_sum(copies_made[i], 1);
    }
    for (int i = 0; i < MANY; i++)
        MPI_Comm_free(&copies_made[i]);

    MPI_Comm parent = MPI_COMM_NULL;
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_idup(parent, &child, &request);
    for (int i = 0, done = 0; rank == 1 && i < 100; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    require_sum(parent, 2);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require_sum(child, 3);
}

static void fortran_types(void)
{
    MPI_Datatype real = MPI_DATATYPE_NULL;
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
    MPI_Type_contiguous(2, real, &pair);
    MPI_Type_commit(&pair);
    for (int root = 0; root < 2; root++) {
        double values[2] = {rank, rank};
        MPI_Bcast(values, 1, pair, root, MPI_COMM_WORLD);
        REQUIRE(values[1] == root);
    }
    MPI_Type_free(&pair);
    require_sum(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"threads", threads},
                 {"errors", errors},
                 {"communicators", communicators},
                 {"addresses", addresses},
                 {"crowds", crowds},
                 {"fortran-types", fortran_types},
                 {"huge", huge}};
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(argc == 2 && level == MPI_THREAD_MULTIPLE);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            kinds[i].run();
    return MPI_Finalize();
}
