/* Preloaded into a probe, it makes these calls claim success and move nothing. */

int MPI_Put(void)
{
    return 0;
}

int MPI_Get(void)
{
    return 0;
}

int MPI_Accumulate(void)
{
    return 0;
}

int PMPI_Scatterv(void)
{
    return 0;
}

int PMPI_Alltoallv(void)
{
    return 0;
}
