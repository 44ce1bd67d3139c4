#include "models/residual.h"

#include "src/knob.h"
#include "src/memory.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* A tile holds its own observations and a halo of the nearest others. */
enum { TILE_OWN = 80, TILE_HALO = 32, TILE_MOST = TILE_OWN + TILE_HALO };

/* The variances that make up the residual. */
#define BY_SIZE KNOB(BY_SIZE, 0.02)     /* protocol switches, alike on every layout */
#define BY_LAYOUT KNOB(BY_LAYOUT, 0.01) /* placement and congestion, alike at every size */
#define BY_BOTH KNOB(BY_BOTH, 0.02)
#define BY_RATES KNOB(BY_RATES, 0.1)     /* the refitted rates are not exact */
#define BY_CHANCE KNOB(BY_CHANCE, 0.001) /* what no neighbour shares */

/* How many observations the expected amplitude counts for against a tile's own. */
#define AMPLITUDE_WEIGHT KNOB(AMPLITUDE_WEIGHT, 4)
#define REACH_L KNOB(REACH_L, 3)

static const double JITTER = 1e-9;

/* A split of the space, or with no halves a tile. */
struct ct_residual {
    ct_axis axis;
    double boundary;
    ct_residual *below, *above;

    int count;
    ct_place *places;
    double *factor;  /* the packed Cholesky factor U of the covariance */
    double *weights; /* U^-T times the values */
    double scale;    /* of the variance, by how surprising the values were */
};

/* The distance along each axis over which the residual changes. */
static double reach(int axis)
{
    switch (axis) {
    case CT_AXIS_BYTES:
        return KNOB(R_BYTES, 10);
    case CT_AXIS_MESSAGE_BYTES:
        return KNOB(R_MESSAGE, 3);
    case CT_AXIS_BRANCHING:
        return 2;
    case CT_AXIS_FALLS_BACK:
        return 0.5;
    case CT_AXIS_NODES:
        return KNOB(R_NODES, 4);
    case CT_AXIS_PPN:
        return KNOB(R_PPN, 3);
    default:
        return KNOB(R_UNEVEN, 2);
    }
}

static ct_place in_reaches(ct_place place)
{
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        place.axes[axis] /= reach(axis);
    return place;
}

static double distance(const ct_place *a, const ct_place *b, int first_axis, int end_axis)
{
    double sum = 0;
    for (int axis = first_axis; axis < end_axis; axis++)
        sum += (a->axes[axis] - b->axes[axis]) * (a->axes[axis] - b->axes[axis]);
    return sqrt(sum);
}

static double covariance(const ct_place *a, const ct_place *b)
{
    double size_apart = distance(a, b, 0, CT_AXIS_NODES);
    double layout_apart = distance(a, b, CT_AXIS_NODES, CT_AXIS_COUNT);
    double size =
        KNOB(SMOOTH_S, 0) ? (1 + 1.73 * size_apart) * exp(-1.73 * size_apart) : exp(-size_apart);
    double layout = KNOB(SMOOTH_L, 0) ? (1 + 1.73 * layout_apart) * exp(-1.73 * layout_apart)
                                      : exp(-layout_apart);
    double overlap = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        overlap += a->shares[term] * b->shares[term];
    return BY_SIZE * size + BY_LAYOUT * layout + BY_BOTH * size * layout + BY_RATES * overlap +
           KNOB(BY_LOCAL_RATES, 0) * overlap * layout +
           (size_apart + layout_apart == 0 ? BY_CHANCE : 0);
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

static void fit_tile(ct_residual *tile, const member *members, size_t count, double amplitude)
{
    double expected = amplitude * amplitude;
    tile->count = (int)count;
    tile->places = ct_allocate(count, sizeof *tile->places);
    tile->weights = ct_allocate(count, sizeof *tile->weights);
    tile->factor = ct_allocate(count * (count + 1) / 2, sizeof *tile->factor);
    double *entry = tile->factor;
    for (size_t column = 0; column < count; column++) {
        const ct_observation *observation = members[column].observation;
        tile->places[column] = observation->place;
        tile->weights[column] = observation->value;
        for (size_t row = 0; row <= column; row++)
            *entry++ = covariance(&tile->places[row], &tile->places[column]);
        entry[-1] += observation->noise_variance / expected + JITTER;
    }
    if (LAPACKE_dpptrf_work(LAPACK_COL_MAJOR, 'U', tile->count, tile->factor) != 0)
        tile->count = 0;
    double surprise = whiten(tile, tile->weights);
    tile->scale = (AMPLITUDE_WEIGHT * expected + surprise) / (AMPLITUDE_WEIGHT + tile->count);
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

static ct_residual *build(member *members, size_t own, size_t count, double amplitude);

/* Builds the half that owns members[start] to members[end - 1]; the others offer its halo. */
static ct_residual *build_half(const member *members, size_t count, size_t start, size_t end,
                               double amplitude)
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
    ct_residual *node = build(half, own, own + halo < count ? own + halo : count, amplitude);
    free(half);
    return node;
}

/* The first `own` members lie in this node's part of the space. */
static ct_residual *build(member *members, size_t own, size_t count, double amplitude)
{
    ct_residual *node = ct_allocate(1, sizeof *node);
    if (count <= TILE_MOST) {
        fit_tile(node, members, count, amplitude);
        return node;
    }
    size_t cut = choose_split(node, members, own);
    node->below = build_half(members, count, 0, cut, amplitude);
    node->above = build_half(members, count, cut, own, amplitude);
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
    double n = (double)count;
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
        scatter += (repeats[i].value - mean) * (repeats[i].value - mean);
    double variance = fmax(1 / total_weight, count > 1 ? scatter / (n * (n - 1)) : 0);
    return (ct_observation){repeats[0].place, mean, variance};
}

ct_residual *ct_residual_fit(ct_observation *observations, size_t count, double amplitude)
{
    for (size_t i = 0; i < count; i++)
        observations[i].place = in_reaches(observations[i].place);
    ct_sort(observations, count, sizeof *observations, by_place);
    member *members = ct_allocate(count, sizeof *members);
    size_t distinct = 0;
    for (size_t start = 0, end = 0; start < count; start = end, distinct++) {
        while (end < count && by_place(&observations[start], &observations[end]) == 0)
            end++;
        observations[distinct] = merge(&observations[start], end - start);
        members[distinct].observation = &observations[distinct];
    }
    ct_residual *residual = build(members, distinct, distinct, amplitude);
    free(members);
    return residual;
}

ct_gaussian ct_residual_at(const ct_residual *residual, const ct_place *place)
{
    ct_place here = in_reaches(*place);
    const ct_residual *tile = residual;
    while (tile->below)
        tile = here.axes[tile->axis] < tile->boundary ? tile->below : tile->above;
    double related[TILE_MOST];
    for (int i = 0; i < tile->count; i++)
        related[i] = covariance(&here, &tile->places[i]);
    double explained = whiten(tile, related);
    ct_gaussian result = {.variance = tile->scale * fmax(0, covariance(&here, &here) - explained)};
    for (int i = 0; i < tile->count; i++)
        result.mean += related[i] * tile->weights[i];
    return result;
}

void ct_residual_free(ct_residual *residual)
{
    if (!residual)
        return;
    ct_residual_free(residual->below);
    ct_residual_free(residual->above);
    free(residual->places);
    free(residual->factor);
    free(residual->weights);
    free(residual);
}
