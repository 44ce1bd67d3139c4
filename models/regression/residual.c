#include "models/regression/residual.h"

#include "src/core/memory.h"

#include <string.h>

/* A tile holds its own observations and a halo of the nearest others. */
enum { TILE_HALO = CT_MOST_OBSERVED / 3, TILE_OWN = CT_MOST_OBSERVED - TILE_HALO };

/* A split of the space, or with no halves a tile. */
struct ct_residual {
    ct_axis axis;
    double boundary;
    ct_residual *below, *above;
    ct_gp tile;
};

typedef struct {
    const ct_observation *observation;
    double key;
} member;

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

static double distance_to_box(const ct_kernel *kernel, const box *around, const ct_place *place)
{
    double distance = 0;
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        distance += fmax(0, fmax(around->low.axes[axis] - place->axes[axis],
                                 place->axes[axis] - around->high.axes[axis])) *
                    kernel->scales[CT_DECAYS + axis];
    return distance;
}

static double width_of(const ct_kernel *kernel, const box *around, ct_axis axis)
{
    return (around->high.axes[axis] - around->low.axes[axis]) * kernel->scales[CT_DECAYS + axis];
}

/* Sorts the members along their widest axis, and returns where to cut so that equals stay
 * together. Places are distinct, so there always is such a cut. */
static size_t choose_split(const ct_kernel *kernel, ct_residual *node, member *members,
                           size_t count)
{
    box around = box_around(members, count);
    for (ct_axis axis = 1; axis < CT_AXIS_COUNT; axis++)
        if (width_of(kernel, &around, axis) > width_of(kernel, &around, node->axis))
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

static ct_residual *build(member *members, size_t own, size_t count, const ct_kernel *kernel);

/* Builds the half that owns members[start] to members[end - 1]; the others offer its halo. */
static ct_residual *build_half(const member *members, size_t count, size_t start, size_t end,
                               const ct_kernel *kernel)
{
    size_t own = end - start;
    member *half = ct_allocate(count, sizeof *half);
    memcpy(half, members + start, (count - start) * sizeof *half);
    memcpy(half + count - start, members, start * sizeof *half);
    box around = box_around(half, own);
    for (size_t i = own; i < count; i++)
        half[i].key = distance_to_box(kernel, &around, &half[i].observation->place);
    ct_sort(half + own, count - own, sizeof *half, by_key);
    size_t halo = own > TILE_OWN ? own / 2 + TILE_HALO : TILE_HALO;
    ct_residual *node = build(half, own, own + halo < count ? own + halo : count, kernel);
    free(half);
    return node;
}

/* The first `own` members lie in this node's part of the space. */
static ct_residual *build(member *members, size_t own, size_t count, const ct_kernel *kernel)
{
    ct_residual *node = ct_allocate(1, sizeof *node);
    if (count <= CT_MOST_OBSERVED) {
        node->tile = ct_gp_make(kernel, (int)count);
        for (size_t i = 0; i < count; i++)
            node->tile.seen[i] = *members[i].observation;
        ct_gp_fit(&node->tile);
        return node;
    }
    size_t cut = choose_split(kernel, node, members, own);
    node->below = build_half(members, count, 0, cut, kernel);
    node->above = build_half(members, count, cut, own, kernel);
    return node;
}

ct_residual *ct_residual_fit(const ct_observation *observations, size_t count,
                             const ct_kernel *kernel)
{
    member *members = ct_allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i].observation = &observations[i];
    ct_residual *residual = build(members, count, count, kernel);
    free(members);
    return residual;
}

const ct_gp *ct_residual_tile(const ct_residual *residual, const ct_place *place)
{
    while (residual->below)
        residual =
            place->axes[residual->axis] < residual->boundary ? residual->below : residual->above;
    return &residual->tile;
}

void ct_residual_free(ct_residual *residual)
{
    if (!residual)
        return;
    ct_residual_free(residual->below);
    ct_residual_free(residual->above);
    ct_gp_free(&residual->tile);
    free(residual);
}
