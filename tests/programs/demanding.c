/* demanding KIND...: an ordinary MPI program that uses demanding parts of MPI, to be run with the
 * selector preloaded. It aborts, naming the line, at the first thing that is not as MPI says. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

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

/* Zeros that take little memory: all but the first and the last stretch are the same pages. */
static void *hollow_buffer(size_t bytes)
{
    const size_t stretch = 4 << 20;
    const int access = PROT_READ | PROT_WRITE;
    char *buffer = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int pages = memfd_create("hollow", 0);
    REQUIRE(buffer != MAP_FAILED && ftruncate(pages, (off_t)stretch) == 0);
    for (size_t at = stretch; at + 2 * stretch <= bytes; at += stretch)
        REQUIRE(mmap(buffer + at, stretch, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, pages,
                     0) != MAP_FAILED);
    close(pages);
    return buffer;
}

/* One rank describes the data as many elements, and the other as one. */
static void huge(void)
{
    enum { COUNT = (1 << 28) + 3 };
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(COUNT, MPI_DOUBLE, &whole);
    MPI_Type_commit(&whole);
    double *data = hollow_buffer(COUNT * sizeof *data);
    data[0] = data[COUNT - 1] = rank == 0;
    MPI_Bcast(data, rank ? 1 : COUNT, rank ? whole : MPI_DOUBLE, 0, MPI_COMM_WORLD);
    REQUIRE(data[0] == 1 && data[COUNT - 1] == 1);
    munmap(data, COUNT * sizeof *data);
}

/* More communicators than the selector serves, and one that is still being copied. */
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

/* A root's buffer is only read, so it may be a constant. */
static void constants(void)
{
    static const char text[1 << 12] = "constant";
    for (int bytes = 8; bytes <= (int)sizeof text; bytes *= 2) {
        char copy[sizeof text] = "";
        MPI_Bcast(rank == 1 ? (char *)text : copy, bytes, MPI_CHAR, 1, MPI_COMM_WORLD);
        REQUIRE(rank == 1 || memcmp(copy, text, sizeof text) == 0);
    }
}

static void *copy_world(void *copy)
{
    MPI_Comm_dup(MPI_COMM_WORLD, copy);
    return NULL;
}

/* Rank 0 has begun to copy one communicator when it makes its first call on another. */
static void early_copy(bool in_thread)
{
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    pthread_t copier = {0};
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    if (rank != 0)
        require_sum(other, 1);
    if (in_thread)
        pthread_create(&copier, NULL, copy_world, &copy);
    else
        MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    if (rank == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        require_sum(other, 1);
    }
    if (in_thread)
        pthread_join(copier, NULL);
    else
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    require_sum(copy, 2);
}

static void pending_copy(void)
{
    early_copy(false);
}

static void threaded_copy(void)
{
    early_copy(true);
}

static int sum_at_end(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)key, (void)value, (void)extra;
    require_sum(comm == MPI_COMM_SELF ? MPI_COMM_WORLD : comm, 5);
    return MPI_SUCCESS;
}

static void call_at_end(MPI_Comm comm)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_at_end, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free_keyval(&key);
}

/* Libraries clean up from attributes, which may be older or younger than any of colltune's. */
static void farewells(void)
{
    for (int round = 0; round < 12; round++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank % (1 + round % 2), rank, &comm);
        bool early = round % 3 == 0 || (round % 3 == 1 && rank < 2);
        if (early)
            call_at_end(comm);
        if (round < 6)
            require_sum(comm, round);
        if (!early)
            call_at_end(comm);
        call_at_end(comm);
        MPI_Comm_free(&comm);
    }
}

/* One rank cleans up by hand, and the others inside MPI_Finalize. */
static void last_words(void)
{
    if (rank == 0)
        require_sum(MPI_COMM_WORLD, 5);
    else
        call_at_end(MPI_COMM_SELF);
}

static void sessions(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "demanding", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    require_sum(comm, 1);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
#endif
}

/* A rank with nothing to give says so by its type, and has no buffer. */
static void empty_types(void)
{
    MPI_Datatype own = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(rank != 1, MPI_INT, &own);
    MPI_Type_commit(&own);
    const int counts[] = {1, 0, 1, 1, 1};
    const int offsets[] = {0, 1, 2, 3, 4};
    int all[] = {-1, -1, -1, -1, -1};
    int back = 1;
    REQUIRE(ranks <= 5);
    MPI_Gatherv(rank == 1 ? NULL : &rank, 1, own, all, counts, offsets, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Scatterv(all, counts, offsets, MPI_INT, rank == 1 ? NULL : &back, 1, own, 0,
                 MPI_COMM_WORLD);
    REQUIRE(back == rank);
    MPI_Type_free(&own);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static void add_anywhere(void *left, void *right, int *count, MPI_Datatype *type)
{
    MPI_Aint at = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_true_extent(*type, &at, &(MPI_Aint){0});
    MPI_Type_get_extent(*type, &(MPI_Aint){0}, &extent);
    /* NOLINTBEGIN(performance-no-int-to-ptr): either buffer may be MPI_BOTTOM. */
    for (int i = 0; i < *count; i++, at += extent)
        *(int *)((MPI_Aint)right + at) += *(int *)((MPI_Aint)left + at);
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* Elements that lie before their address, and each before the last. */
static void backwards(void)
{
    enum { MOST = 512 };
    MPI_Datatype before = MPI_DATATYPE_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op add = MPI_OP_NULL;
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){-4}, MPI_INT, &before);
    MPI_Type_create_resized(before, -4, -4, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_anywhere, 1, &add);
    for (int count = 1; count <= MOST; count *= 2) {
        int in[MOST];
        int out[MOST];
        for (int i = 0; i < MOST; i++)
            in[i] = i;
        MPI_Allreduce(in + count, out + count, count, type, add, MPI_COMM_WORLD);
        MPI_Reduce(out + count, in + count, count, type, add, 1, MPI_COMM_WORLD);
        MPI_Bcast(in + count, count, type, 1, MPI_COMM_WORLD);
        for (int i = 0; i < MOST; i++)
            REQUIRE(in[i] == (i < count ? ranks * ranks * i : i));
    }
}

static char *program;

static void spawn(void)
{
    MPI_Comm other_job = MPI_COMM_NULL;
    MPI_Comm all = MPI_COMM_NULL;
    MPI_Comm_get_parent(&other_job);
    bool is_child = other_job != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &other_job, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(other_job, is_child, &all);
    require_sum(all, 6);
    require_sum(MPI_COMM_WORLD, 7);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&other_job);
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
                 {"constants", constants},
                 {"pending-copy", pending_copy},
                 {"threaded-copy", threaded_copy},
                 {"farewells", farewells},
                 {"last-words", last_words},
                 {"sessions", sessions},
                 {"empty-types", empty_types},
                 {"backwards", backwards},
                 {"spawn", spawn},
                 {"huge", huge}};
    enum { KINDS = sizeof kinds / sizeof *kinds };
    program = argv[0];
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(level == MPI_THREAD_MULTIPLE);
    for (int word = 1; word < argc; word++) {
        int i = 0;
        while (i < KINDS && strcmp(argv[word], kinds[i].name) != 0)
            i++;
        REQUIRE(i < KINDS);
        kinds[i].run();
    }
    return MPI_Finalize();
}
