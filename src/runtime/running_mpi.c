#include "src/runtime/running_mpi.h"

#include <mpi.h>

void ct_mpi_name(char name[COLLTUNE_NAME_SIZE])
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    PMPI_Get_library_version(version, &(int){0});
    ct_mpi_name_of(version, name);
}
