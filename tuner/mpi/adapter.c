#include "tuner/mpi/adapter.h"

#include <string.h>

#define MPIS(X) X(openmpi) X(mpich) X(mvapich) X(intelmpi) X(smpi) X(other)

#define DECLARE(name) extern const ct_adapter ct_##name##_adapter;
#define ROW(name) &ct_##name##_adapter,
MPIS(DECLARE)
const ct_adapter *const ct_adapters[] = {MPIS(ROW) NULL};

const ct_adapter *ct_adapter_for_mpi(const char *mpi)
{
    for (const ct_adapter *const *each = ct_adapters; *each; each++)
        if (strncmp(mpi, (*each)->name, strlen((*each)->name)) == 0)
            return *each;
    return &ct_other_adapter;
}

const ct_adapter *ct_adapter_of_build(void)
{
    return ct_adapter_for_mpi(CT_MPI_FAMILY);
}

const ct_adapter *ct_adapter_for_records(const ct_records *records)
{
    const ct_adapter *adapter = ct_adapter_for_mpi(records->mpi);
    return adapter->refine ? adapter->refine(&records->facts) : adapter;
}

const ct_adapter *ct_adapter_for_launcher(char *const *launcher)
{
    for (; *launcher; launcher++)
        for (int i = 0; ct_adapters[i]; i++)
            if (ct_adapters[i]->launcher &&
                strcmp(basename(*launcher), ct_adapters[i]->launcher) == 0)
                return ct_adapters[i];
    return ct_adapter_of_build();
}

ct_sizing ct_adapter_sizing(const ct_adapter *adapter, colltune_target target,
                            colltune_collective collective, unsigned assumptions)
{
    ct_sizing sizing = adapter->sizing && target == COLLTUNE_TARGET_LIBRARY
                           ? adapter->sizing(collective, assumptions)
                           : (ct_sizing){.sees_layout = true};
    sizing.one_rule |= ct_is_barrier(collective) || !ct_ranks_agree_on_size(collective);
    ct_sizing own = adapter->sizing ? adapter->sizing(collective, CT_ALL_ASSUMPTIONS) : sizing;
    sizing.default_switches = own.times_ranks || !own.one_rule;
    return sizing;
}
