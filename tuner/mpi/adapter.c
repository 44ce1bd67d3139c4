#include "tuner/mpi/adapter.h"

#include <string.h>

static const ct_adapter *const ADAPTERS[] = {&ct_openmpi_adapter, &ct_mpich_adapter,
                                             &ct_smpi_adapter};

const ct_adapter *ct_adapter_for_mpi(const char *mpi)
{
    for (size_t i = 0; i < CT_LENGTH(ADAPTERS); i++)
        if (strncmp(mpi, ADAPTERS[i]->name, strlen(ADAPTERS[i]->name)) == 0)
            return ADAPTERS[i];
    return &ct_other_adapter;
}

const ct_adapter *ct_adapter_for_records(const ct_records *records)
{
    const ct_adapter *adapter = ct_adapter_for_mpi(records->mpi);
    return adapter->refine ? adapter->refine(&records->facts) : adapter;
}

const ct_adapter *ct_adapter_for_launcher(char *const *launcher)
{
    for (; *launcher; launcher++)
        for (size_t i = 0; i < CT_LENGTH(ADAPTERS); i++)
            if (ADAPTERS[i]->launcher && strcmp(basename(*launcher), ADAPTERS[i]->launcher) == 0)
                return ADAPTERS[i];
    return ct_adapter_for_mpi(CT_MPI_FAMILY);
}

ct_sizing ct_adapter_sizing(const ct_adapter *adapter, colltune_target target,
                            colltune_collective collective, unsigned assumptions)
{
    ct_sizing sizing = adapter->sizing && target == COLLTUNE_TARGET_LIBRARY
                           ? adapter->sizing(collective, assumptions)
                           : (ct_sizing){.sees_layout = true};
    sizing.one_rule |= collective == COLLTUNE_BARRIER || ct_collectives[collective].sized_at_root;
    ct_sizing own = adapter->sizing ? adapter->sizing(collective, CT_ALL_ASSUMPTIONS) : sizing;
    sizing.default_switches = own.times_ranks || !own.one_rule;
    return sizing;
}
