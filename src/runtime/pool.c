#include "src/runtime/pool.h"

#include "src/core/memory.h"
#include "src/core/status.h"
#include "src/runtime/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Lanes take turns at a set of chunks. With threads that could deadlock, so each has its own. */
enum { CHUNK_SETS = 2 };

/* A rank with a processor of its own polls for about two microseconds before it idles. */
enum { SPINS = 2000 };

/* What a rank tells the others of its node. */
typedef struct {
    int job_rank;
    int process;
    uint64_t token;
    char *token_at;
} card;

static struct {
    char *memory;
    size_t part_bytes;
    int ranks, slots, chunk_sets;
    card *cards; /* by job rank */
    bool copies_once, is_crowded;
    ct_lane lanes[CT_SLOTS];
    ct_lane *chunk_users[CT_SLOTS];
} pool;

size_t ct_pool_part_bytes(int slots, bool threaded)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = (size_t)(threaded ? slots : CHUNK_SETS) * sizeof(ct_chunks) +
                   (size_t)slots * sizeof(ct_outbox);
    return (bytes + page - 1) / page * page;
}

/* Growing a file beyond its limit would raise a signal. */
static int create_file(size_t bytes)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    errno = EFBIG;
    int file = bytes <= limit.rlim_cur ? memfd_create("colltune", MFD_CLOEXEC) : -1;
    if (file >= 0 && ftruncate(file, (off_t)bytes) != 0) {
        close(file);
        return -1;
    }
    return file;
}

/* Where ranks have process namespaces of their own, the path can lead to another file. */
static int join_file(int process, int64_t file, int64_t device, int64_t inode)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%lld", process, (long long)file);
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    errno = ESRCH;
    return (int64_t)status.st_dev == device && (int64_t)status.st_ino == inode
               ? open(path, O_RDWR | O_CLOEXEC)
               : -1;
}

/* Each rank reserves its own part, which puts that near it, and rules out a later SIGBUS. Returns
 * the file, and sets an errno. */
static int map(MPI_Comm node, int rank, int *error)
{
    size_t bytes = (size_t)pool.ranks * pool.part_bytes;
    int file = rank == 0 ? create_file(bytes) : -1;
    *error = rank == 0 && file < 0 ? errno : 0;
    struct stat status = {0};
    if (file >= 0)
        fstat(file, &status);
    int64_t facts[] = {file, (int64_t)status.st_dev, (int64_t)status.st_ino, *error};
    PMPI_Bcast(facts, CT_LENGTH(facts), MPI_INT64_T, 0, node);
    *error = (int)facts[3];
    if (rank != 0 && !*error)
        file = join_file(pool.cards[0].process, facts[0], facts[1], facts[2]);
    if (!*error)
        *error = file < 0 ? errno
                          : posix_fallocate(file, (off_t)((size_t)rank * pool.part_bytes),
                                            (off_t)pool.part_bytes);
    void *memory = *error ? NULL : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *error = memory == MAP_FAILED ? errno : *error;
    pool.memory = *error ? NULL : memory;
    return file;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel may write there. */
bool ct_copy_between_processes(int process, ct_slice own, char *theirs, bool writes)
{
    for (size_t done = 0, bytes = (size_t)own.count; done < bytes;) {
        struct iovec here = {own.at + done, bytes - done};
        struct iovec there = {theirs + done, bytes - done};
        ssize_t moved =
            (writes ? process_vm_writev : process_vm_readv)(process, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}

/* A real read also shows that the process numbers mean the same to all. */
static bool can_read(const card *peer)
{
    uint64_t token = 0;
    return ct_copy_between_processes(peer->process, (ct_slice){(char *)&token, sizeof token},
                                     peer->token_at, false) &&
           token == peer->token;
}

/* The others read the token from `own`. */
static void swap_cards(MPI_Comm node, card *own)
{
    *own = (card){.process = getpid(), .token_at = (char *)&own->token};
    PMPI_Comm_rank(MPI_COMM_WORLD, &own->job_rank);
    if (getrandom(&own->token, sizeof own->token, 0) != sizeof own->token)
        own->token_at = NULL;
    pool.cards = calloc((size_t)pool.ranks, sizeof *pool.cards);
    if (!pool.cards)
        PMPI_Abort(node, MPI_ERR_NO_MEM);
    PMPI_Allgather(own, sizeof *own, MPI_BYTE, pool.cards, sizeof *own, MPI_BYTE, node);
}

static bool has_too_few_processors(MPI_Comm node)
{
    cpu_set_t processors = {0};
    sched_getaffinity(0, sizeof processors, &processors);
    PMPI_Allreduce(MPI_IN_PLACE, &processors, sizeof processors, MPI_BYTE, MPI_BOR, node);
    return CPU_COUNT(&processors) < pool.ranks;
}

const char *ct_pool_start(MPI_Comm node, int slots, bool threaded)
{
    int rank = 0;
    PMPI_Comm_rank(node, &rank);
    PMPI_Comm_size(node, &pool.ranks);
    pool.slots = slots;
    pool.chunk_sets = threaded ? slots : CHUNK_SETS;
    pool.part_bytes = ct_pool_part_bytes(slots, threaded);
    pool.is_crowded = has_too_few_processors(node);
    card own;
    swap_cards(node, &own);
    int error = pool.ranks > CT_WIDEST_LANE ? E2BIG : 0;
    int file = pool.ranks > 1 && !error ? map(node, rank, &error) : -1;
    enum { REFUSED, COPIES_ONCE, FACT_COUNT };
    int facts[FACT_COUNT] = {error ? own.job_rank : INT32_MAX,
                             pool.ranks == 1 || can_read(&pool.cards[(rank + 1) % pool.ranks])};
    PMPI_Allreduce(MPI_IN_PLACE, facts, FACT_COUNT, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (file >= 0)
        close(file);
    pool.copies_once = facts[COPIES_ONCE];
    if (facts[REFUSED] != INT32_MAX)
        ct_pool_stop();
    return facts[REFUSED] == own.job_rank ? strerror(error) : NULL;
}

void ct_pool_stop(void)
{
    if (pool.memory)
        munmap(pool.memory, (size_t)pool.ranks * pool.part_bytes);
    for (int slot = 0; slot < CT_SLOTS; slot++)
        free(pool.lanes[slot].peers);
    free(pool.cards);
    memset(&pool, 0, sizeof pool);
}

bool ct_pool_slot_is_clear(int slot)
{
    return ct_lane_is_clear(&pool.lanes[slot]);
}

uint64_t ct_pool_next_step(int slot)
{
    return pool.lanes[slot].step + 1;
}

static ct_lane_peer peer_of(int job_rank, int slot)
{
    const card *found =
        bsearch(&job_rank, pool.cards, (size_t)pool.ranks, sizeof(card), ct_order_ints);
    ct_chunks *sets = (ct_chunks *)(pool.memory + (size_t)(found - pool.cards) * pool.part_bytes);
    return (ct_lane_peer){(ct_outbox *)(sets + pool.chunk_sets) + slot,
                          sets + slot % pool.chunk_sets, .process = found->process};
}

bool ct_pool_open_lane(const ct_placement *p, const uint8_t *slots, uint64_t first_step,
                       ct_lane **lane)
{
    const ct_domain *node = &p->domains[CT_NODE];
    int size = node->end - node->begin;
    *lane = NULL;
    if (!pool.memory || size == 1)
        return true;
    ct_lane_peer *peers = calloc((size_t)size, sizeof *peers);
    if (!peers)
        return false;
    for (int member = 0; member < size; member++) {
        int rank = p->order[node->begin + member];
        peers[member] = peer_of(p->job_ranks[rank], slots[rank]);
    }
    *lane = &pool.lanes[slots[p->rank]];
    free((*lane)->peers);
    **lane = (ct_lane){first_step,
                       first_step - 1,
                       size,
                       p->position[p->rank] - node->begin,
                       peers,
                       &pool.chunk_users[slots[p->rank] % pool.chunk_sets],
                       p,
                       pool.is_crowded ? 1 : SPINS,
                       .copies_once = pool.copies_once};
    return true;
}

bool ct_pool_is_crowded(void)
{
    return pool.is_crowded;
}
