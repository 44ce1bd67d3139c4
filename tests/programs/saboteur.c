/* Preloaded into a probe, it breaks three of Open MPI's broadcast algorithms, each in its own way.
 */
#include <stdlib.h>
#include <unistd.h>

/* Claims success and moves nothing. */
int ompi_coll_base_bcast_intra_pipeline(void)
{
    return 0;
}

int ompi_coll_base_bcast_intra_scatter_allgather(void)
{
    abort();
}

int ompi_coll_base_bcast_intra_scatter_allgather_ring(void)
{
    for (;;)
        pause();
}
