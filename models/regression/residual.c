#include "models/regression/residual.h"

#include "src/core/memory.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* A tile holds its own observations and a halo of the nearest others. */
enum { TILE_OWN = 80, TILE_HALO = 32, TILE_MOST = TILE_OWN + TILE_HALO };

/* Sizes differ little in cost until they outgrow a packet's header. */
static const double HEADER_BYTES = 64;

static const double JITTER = 1e-9;

/* In standard errors: how far its neighbours may pull an observation. A narrow step is rare, but
 * far less so than a Gaussian process believes. */
static const double MOST_PULL = 0.5;

/* A split of the space, or with no halves a tile. */
struct ct_residual {
    ct_kernel kernel;
    double amplitude;

    ct_axis axis;
    double boundary;
    ct_residual *below, *above;

    int count;
    double mean_nodes; /* on their axis */
    ct_observation *seen;
    double *factor;  /* the packed Cholesky factor U of the covariance */
    double *weights; /* U^-T times the values */
    double scale;    /* of the variance, by how surprising the values were */
};

double ct_size_axis(double bytes)
{
    return log2(bytes + HEADER_BYTES);
}

ct_place ct_place_of(const colltune_call *call)
{
    return (ct_place){.axes = {
                          [CT_AXIS_BYTES] = ct_size_axis(
                              call->collective == COLLTUNE_BARRIER ? 0 : (double)call->bytes),
                          [CT_AXIS_NODES] = log2(call->layout.nodes),
                          [CT_AXIS_PPN] = log2(call->layout.ppn),
                          [CT_AXIS_UNEVEN] = !ct_is_power_of_two(ct_layout_ranks(call->layout)),
                      }};
}

static ct_place in_reaches(const ct_kernel *kernel, ct_place place)
{
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        place.axes[axis] /= kernel->reach[axis];
    return place;
}

static double distance(const ct_place *a, const ct_place *b, int first_axis, int end_axis)
{
    double sum = 0;
    for (int axis = first_axis; axis < end_axis; axis++)
        sum += (a->axes[axis] - b->axes[axis]) * (a->axes[axis] - b->axes[axis]);
    return sqrt(sum);
}

/* The exponential kernel is rough enough for the steps that protocols make. */
static double covariance(const ct_residual *tile, const ct_place *a, const ct_place *b)
{
    const ct_kernel *k = &tile->kernel;
    double size_apart = distance(a, b, 0, CT_AXIS_NODES);
    double layout_apart = distance(a, b, CT_AXIS_NODES, CT_AXIS_COUNT);
    double size = exp(-size_apart);
    double layout = exp(-layout_apart);
    double overlap = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        overlap += a->shares[term] * b->shares[term];
    double growth =
        (a->axes[CT_AXIS_NODES] - tile->mean_nodes) * (b->axes[CT_AXIS_NODES] - tile->mean_nodes);
    return (k->by_size + k->by_growth * growth) * size + k->by_layout * layout +
           k->by_both * size * layout + k->by_rates * overlap +
           (size_apart + layout_apart == 0 ? k->by_chance : 0);
}

/* Solves U^T x = vector in place, and returns the squared length of x. */
static double whiten(const ct_residual *tile, double *vector)
{
    if (tile->count > 0)
        LAPACKE_dtptrs_work(LAPACK_COL_MAJOR, 'U', 'T', 'N', tile->count, 1, tile->factor, vector,
                            tile->count);
    double squares = 0;
    for (int i = 0; i < tile->count; i++)
        squares += vector[i] * vector[i];
    return squares;
}

typedef struct {
    const ct_observation *observation;
    double key;
} member;

static void fit_tile(ct_residual *tile, const member *members, size_t count)
{
    double expected = tile->amplitude * tile->amplitude;
    tile->count = (int)count;
    tile->seen = ct_allocate(count, sizeof *tile->seen);
    tile->weights = ct_allocate(count, sizeof *tile->weights);
    tile->factor = ct_allocate(count * (count + 1) / 2, sizeof *tile->factor);
    for (size_t i = 0; i < count; i++)
        tile->mean_nodes += members[i].observation->place.axes[CT_AXIS_NODES] / (double)count;
    double *entry = tile->factor;
    for (size_t column = 0; column < count; column++) {
        const ct_observation *observation = members[column].observation;
        tile->seen[column] = *observation;
        tile->weights[column] = observation->value;
        for (size_t row = 0; row <= column; row++)
            *entry++ = covariance(tile, &tile->seen[row].place, &observation->place);
        entry[-1] += observation->noise_variance / expected + JITTER;
    }
    if (LAPACKE_dpptrf_work(LAPACK_COL_MAJOR, 'U', tile->count, tile->factor) != 0)
        tile->count = 0;
    double surprise = whiten(tile, tile->weights);
    tile->scale =
        (tile->kernel.conviction * expected + surprise) / (tile->kernel.conviction + tile->count);
}

static int by_key(const void *a, const void *b)
{
    const member *left = a;
    const member *right = b;
    int order = CT_COMPARE(left->key, right->key);
    return order ? order : CT_COMPARE(left->observation, right->observation);
}

typedef struct {
    ct_place low, high;
} box;

static box box_around(const member *members, size_t count)
{
    box around = {members[0].observation->place, members[0].observation->place};
    for (size_t i = 1; i < count; i++) {
        for (int axis = 0; axis < CT_AXIS_COUNT; axis++) {
            double value = members[i].observation->place.axes[axis];
            around.low.axes[axis] = fmin(around.low.axes[axis], value);
            around.high.axes[axis] = fmax(around.high.axes[axis], value);
        }
    }
    return around;
}

static double distance_to_box(const box *around, const ct_place *place)
{
    ct_place nearest = *place;
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        nearest.axes[axis] =
            fmax(around->low.axes[axis], fmin(around->high.axes[axis], place->axes[axis]));
    return distance(place, &nearest, 0, CT_AXIS_COUNT);
}

/* Sorts the members along their widest axis, and returns where to cut so that equals stay
 * together. Places are distinct, so there always is such a cut. */
static size_t choose_split(ct_residual *node, member *members, size_t count)
{
    box around = box_around(members, count);
    for (ct_axis axis = 1; axis < CT_AXIS_COUNT; axis++)
        if (around.high.axes[axis] - around.low.axes[axis] >
            around.high.axes[node->axis] - around.low.axes[node->axis])
            node->axis = axis;
    for (size_t i = 0; i < count; i++)
        members[i].key = members[i].observation->place.axes[node->axis];
    ct_sort(members, count, sizeof *members, by_key);
    size_t cut = 0;
    for (size_t i = 1; i < count; i++) {
        bool more_even = labs((long)(2 * i) - (long)count) < labs((long)(2 * cut) - (long)count);
        if (members[i].key > members[i - 1].key && more_even)
            cut = i;
    }
    node->boundary = members[cut].key;
    return cut;
}

static ct_residual *build(member *members, size_t own, size_t count, const ct_residual *parent);

/* Builds the half that owns members[start] to members[end - 1]; the others offer its halo. */
static ct_residual *build_half(const member *members, size_t count, size_t start, size_t end,
                               const ct_residual *parent)
{
    size_t own = end - start;
    member *half = ct_allocate(count, sizeof *half);
    memcpy(half, members + start, (count - start) * sizeof *half);
    memcpy(half + count - start, members, start * sizeof *half);
    box around = box_around(half, own);
    for (size_t i = own; i < count; i++)
        half[i].key = distance_to_box(&around, &half[i].observation->place);
    ct_sort(half + own, count - own, sizeof *half, by_key);
    size_t halo = own > TILE_OWN ? own / 2 + TILE_HALO : TILE_HALO;
    ct_residual *node = build(half, own, own + halo < count ? own + halo : count, parent);
    free(half);
    return node;
}

/* The first `own` members lie in this node's part of the space. */
static ct_residual *build(member *members, size_t own, size_t count, const ct_residual *parent)
{
    ct_residual *node = ct_allocate(1, sizeof *node);
    node->kernel = parent->kernel;
    node->amplitude = parent->amplitude;
    if (count <= TILE_MOST) {
        fit_tile(node, members, count);
        return node;
    }
    size_t cut = choose_split(node, members, own);
    node->below = build_half(members, count, 0, cut, node);
    node->above = build_half(members, count, cut, own, node);
    return node;
}

static int by_place(const void *a, const void *b)
{
    const double *left = ((const ct_observation *)a)->place.axes;
    const double *right = ((const ct_observation *)b)->place.axes;
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        if (left[axis] != right[axis])
            return CT_COMPARE(left[axis], right[axis]);
    return 0;
}

/* Repeats are averaged. Their scatter shows noise that no single one of them could report. */
static ct_observation merge(const ct_observation *repeats, size_t count)
{
    double total_weight = 0;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = 1 / (repeats[i].noise_variance + JITTER);
        total_weight += weight;
        mean += weight * repeats[i].value;
    }
    mean /= total_weight;
    double scatter = 0;
    for (size_t i = 0; i < count; i++)
        scatter += pow(repeats[i].value - mean, 2) / (repeats[i].noise_variance + JITTER);
    double variance = fmax(1, count > 1 ? scatter / (double)(count - 1) : 0) / total_weight;
    return (ct_observation){repeats[0].place, mean, variance};
}

ct_residual *ct_residual_fit(ct_observation *observations, size_t count, const ct_kernel *kernel,
                             double amplitude)
{
    for (size_t i = 0; i < count; i++)
        observations[i].place = in_reaches(kernel, observations[i].place);
    ct_sort(observations, count, sizeof *observations, by_place);
    member *members = ct_allocate(count, sizeof *members);
    size_t distinct = 0;
    for (size_t start = 0, end = 0; start < count; start = end, distinct++) {
        while (end < count && by_place(&observations[start], &observations[end]) == 0)
            end++;
        observations[distinct] = merge(&observations[start], end - start);
        members[distinct].observation = &observations[distinct];
    }
    ct_residual *residual =
        build(members, distinct, distinct, &(ct_residual){*kernel, .amplitude = amplitude});
    free(members);
    return residual;
}

ct_gaussian ct_residual_at(const ct_residual *residual, const ct_place *place, double *explained)
{
    ct_place here = in_reaches(&residual->kernel, *place);
    const ct_residual *tile = residual;
    while (tile->below)
        tile = here.axes[tile->axis] < tile->boundary ? tile->below : tile->above;
    double related[TILE_MOST];
    for (int i = 0; i < tile->count; i++)
        related[i] = covariance(tile, &here, &tile->seen[i].place);
    double prior = covariance(tile, &here, &here);
    double known = fmin(prior, whiten(tile, related));
    if (explained)
        *explained = known / prior;
    ct_gaussian result = {.variance = tile->scale * (prior - known)};
    for (int i = 0; i < tile->count; i++)
        result.mean += related[i] * tile->weights[i];
    ct_observation asked = {.place = here};
    for (const ct_observation *seen = tile->seen; seen < tile->seen + tile->count; seen++) {
        if (by_place(seen, &asked) != 0)
            continue;
        double pull = MOST_PULL * sqrt(seen->noise_variance);
        result.mean = fmax(seen->value - pull, fmin(seen->value + pull, result.mean));
    }
    return result;
}

void ct_residual_free(ct_residual *residual)
{
    if (!residual)
        return;
    ct_residual_free(residual->below);
    ct_residual_free(residual->above);
    free(residual->seen);
    free(residual->factor);
    free(residual->weights);
    free(residual);
}
