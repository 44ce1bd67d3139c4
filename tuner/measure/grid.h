/* The layouts and sizes that a calibration covers. */
#ifndef CT_GRID_H
#define CT_GRID_H

#include "src/core/measurement.h"

/* The factor between the sizes that a search starts from. */
enum { CT_GRID_STEP = 4 };

/* Layouts cut from an allocation: powers of two, the counts halfway between, and the whole. */
ct_layouts ct_grid_layouts(colltune_layout allocation);

/* Both ends, and the powers of four between. */
ct_sizes ct_grid_sizes(uint64_t min_bytes, uint64_t max_bytes);

/* The nearest call at or above this size that a probe can make exactly. */
colltune_call ct_call_snapped(colltune_collective collective, colltune_layout layout,
                              uint64_t bytes);

/* The call halfway between two sizes, on a log scale. */
colltune_call ct_call_between(const colltune_call *low, const colltune_call *high);

/* How far two calls are apart in size, nodes and ppn together. */
double ct_doublings_apart(const colltune_call *a, const colltune_call *b);

/* The memory that a rank needs for the call, the algorithm's scratch space included. */
double ct_call_memory_bytes(const colltune_call *call);

/* Whether the call's buffers fit in `memory_bytes`, and their sizes in MPI's ints. */
bool ct_call_fits(const colltune_call *call, double memory_bytes);

#endif
