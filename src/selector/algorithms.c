#include "src/selector/algorithms.h"

#include <string.h>

const ct_own_algorithm *ct_own_algorithm_at(int index)
{
    const ct_own_algorithm *const lists[] = {ct_vector_algorithms, ct_block_algorithms,
                                             ct_uneven_algorithms, NULL};
    for (const ct_own_algorithm *const *list = lists; *list; list++)
        for (const ct_own_algorithm *algorithm = *list; algorithm->name; algorithm++)
            if (index-- == 0)
                return algorithm;
    return NULL;
}

int ct_own_algorithm_find(colltune_collective collective, const char *name)
{
    const ct_own_algorithm *algorithm = NULL;
    for (int index = 0; (algorithm = ct_own_algorithm_at(index)); index++)
        if (algorithm->collective == collective && strcmp(algorithm->name, name) == 0)
            return index;
    return -1;
}
