#include "src/algorithms/placement.h"

/* Parts nest, so all levels together have at most one for each rank, and one more for each level.
 */
enum { ARRAYS = 5, SPARE = CT_LEVEL_COUNT, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* Ranks of one domain agree in it if they are in the same part. */
static unsigned part_key(const ct_placement *p, const ct_seat *seats, int rank, ct_level level)
{
    const ct_seat *seat = &seats[p->job_ranks[rank]];
    return level == CT_NETWORK ? (unsigned)seat->node
           : level == CT_NODE  ? seat->socket
                               : seat->cache;
}

/* A radix sort, which keeps the order of ranks that agree. */
static void sort_by_part(ct_placement *p, const ct_seat *seats, ct_level level)
{
    unsigned bits = 0;
    for (int rank = 0; rank < p->size; rank++)
        bits |= part_key(p, seats, rank, level);
    for (int shift = 0; bits > 0; bits >>= DIGIT_BITS, shift += DIGIT_BITS) {
        int starts[DIGITS + 1] = {0};
        int *sorted = p->position;
        for (int rank = 0; rank < p->size; rank++)
            starts[(part_key(p, seats, rank, level) >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (int i = 0; i < p->size; i++)
            sorted[starts[(part_key(p, seats, p->order[i], level) >> shift) % DIGITS]++] =
                p->order[i];
        p->position = p->order;
        p->order = sorted;
    }
}

/* From the network inward, each domain is the rank's own part of the one before. */
static void find_domains(ct_placement *p, const ct_seat *seats, int *starts, int *leaders)
{
    int own = p->position[p->rank];
    int begin = 0;
    int end = p->size;
    for (ct_level level = CT_NETWORK; level > CT_CACHE; level--) {
        ct_domain *d = &p->domains[level];
        *d = (ct_domain){begin, end, .starts = starts, .leaders = leaders};
        for (int i = begin; i < end; i++) {
            if (i > begin && part_key(p, seats, p->order[i], level) ==
                                 part_key(p, seats, p->order[i - 1], level))
                continue;
            d->own_part = i <= own ? d->parts : d->own_part;
            starts[d->parts] = i;
            leaders[d->parts++] = p->order[i];
        }
        begin = starts[d->own_part];
        end = d->own_part + 1 < d->parts ? starts[d->own_part + 1] : end;
        starts += d->parts;
        leaders += d->parts;
    }
    p->domains[CT_CACHE] =
        (ct_domain){begin, end, end - begin, own - begin, NULL, p->order + begin};
    p->nodes = p->domains[CT_NETWORK].parts;
}

static void describe_nodes(ct_placement *p)
{
    p->least_ppn = p->size;
    p->is_sorted = p->is_blocked = true;
    for (int node = 0; node < p->nodes; node++) {
        int begin = ct_node_start(p, node);
        int end = ct_node_start(p, node + 1);
        p->least_ppn = end - begin < p->least_ppn ? end - begin : p->least_ppn;
        for (int i = begin; i < end; i++) {
            p->is_sorted &= p->order[i] == i;
            p->is_blocked &= begin <= p->order[i] && p->order[i] < end;
        }
    }
}

size_t ct_placement_bytes(int size)
{
    return ARRAYS * ((size_t)size + SPARE) * sizeof(int);
}

bool ct_placement_of(const int *job_ranks, int size, int rank, const ct_seat *seats,
                     ct_placement *p)
{
    size_t length = (size_t)size + SPARE;
    int *memory = calloc(1, ct_placement_bytes(size));
    if (!memory)
        return false;
    *p = (ct_placement){size, rank, memcpy(memory, job_ranks, (size_t)size * sizeof(int)),
                        .order = memory + length, .position = memory + 2 * length};
    for (int each = 0; each < size; each++) {
        if (job_ranks[each] < 0)
            return true;
        p->order[each] = each;
    }
    for (ct_level level = CT_SOCKET; level <= CT_NETWORK; level++)
        sort_by_part(p, seats, level);
    for (int i = 0; i < size; i++)
        p->position[p->order[i]] = i;
    find_domains(p, seats, memory + 3 * length, memory + 4 * length);
    describe_nodes(p);
    return true;
}

void ct_placement_free(ct_placement *placement)
{
    free(placement->job_ranks);
}

colltune_layout ct_placement_layout(const ct_placement *p)
{
    return (colltune_layout){p->nodes, (p->size + p->nodes / 2) / p->nodes};
}

static int part_at(const ct_domain *domain, int position)
{
    if (!domain->starts)
        return position - domain->begin;
    int part = 0;
    for (int count = domain->parts; count > 1; count -= count / 2)
        part += domain->starts[part + count / 2] <= position ? count / 2 : 0;
    return part;
}

ct_group ct_placement_group(const ct_placement *p, ct_level level, int root)
{
    const ct_domain *domain = &p->domains[level];
    int position = p->position[root];
    bool holds_root = domain->begin <= position && position < domain->end;
    ct_group group = ct_group_of(domain->parts, domain->leaders, domain->own_part,
                                 holds_root ? part_at(domain, position) : 0);
    group.first = holds_root ? root : -1;
    return group;
}
