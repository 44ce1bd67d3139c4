#include "models/regression/catalog.h"

#include "src/algorithms/libnbc.h"

void ct_catalog_extend(ct_catalog *catalog, const ct_algorithm *algorithms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CT_APPEND(*catalog, algorithms[i]);
}

void ct_add_own_algorithms(ct_catalog *catalog)
{
    for (int i = 0; ct_own_algorithms[i]; i++) {
        ct_algorithm own = *ct_own_algorithms[i];
        own.id = 1;
        own.target = COLLTUNE_TARGET_SELECTOR;
        CT_APPEND(*catalog, own);
    }
}

void ct_add_libnbc_algorithms(ct_catalog *catalog)
{
    for (int i = 0; i < ct_libnbc_algorithm_count; i++) {
        ct_algorithm steered = ct_libnbc_algorithms[i];
        steered.target = COLLTUNE_TARGET_SELECTOR;
        CT_APPEND(*catalog, steered);
    }
}

const ct_algorithm *ct_catalog_find(const ct_catalog *catalog, colltune_collective collective,
                                    const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].collective == collective && !strcmp(catalog->items[i].name, name))
            return &catalog->items[i];
    return NULL;
}

static bool applies_with(const ct_algorithm *algorithm, const colltune_choice *choice,
                         const colltune_call *call, int element_bytes)
{
    if (!algorithm->needs)
        return true;
    ct_shape shape = ct_algorithm_shape(algorithm, choice, call);
    shape.element_bytes = element_bytes;
    return algorithm->needs(&shape);
}

bool ct_algorithm_applies(const ct_algorithm *algorithm, const colltune_choice *choice,
                          const colltune_call *call)
{
    return applies_with(algorithm, choice, call, CT_ELEMENT_BYTES);
}

const ct_algorithm *ct_algorithm_resolve_with(const ct_catalog *catalog,
                                              const ct_algorithm *algorithm,
                                              const colltune_choice *choice,
                                              const colltune_call *call, int element_bytes)
{
    while (algorithm && !applies_with(algorithm, choice, call, element_bytes))
        algorithm = algorithm->fallback
                        ? ct_catalog_find(catalog, call->collective, algorithm->fallback)
                        : NULL;
    return algorithm;
}

const ct_algorithm *ct_algorithm_resolve(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                         const colltune_choice *choice, const colltune_call *call)
{
    return ct_algorithm_resolve_with(catalog, algorithm, choice, call, CT_ELEMENT_BYTES);
}

ct_cost ct_algorithm_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call)
{
    return ct_algorithm_uneven_cost(catalog, algorithm, choice, call, NULL);
}

ct_cost ct_algorithm_uneven_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                 const colltune_choice *choice, const colltune_call *call,
                                 const double *blocks)
{
    const ct_algorithm *running = ct_algorithm_resolve(catalog, algorithm, choice, call);
    running = running ? running : algorithm;
    ct_shape shape = ct_algorithm_shape(running, choice, call);
    shape.blocks = blocks;
    shape.leaf_nodes = catalog->leaf_nodes;
    return ct_cost_add(ct_cost_of(CT_CALLS, 1), ct_algorithm_cost_at(running, &shape));
}
