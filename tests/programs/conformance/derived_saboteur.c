/* Preloaded into a probe, it gives two of Open MPI's algorithms faults that no timing would show.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

typedef int exchange(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, void *);

static exchange *real(const char *name)
{
    exchange *function = NULL;
    *(void **)&function = dlsym(RTLD_NEXT, name);
    return function;
}

/* Moves nothing of a derived datatype. */
int ompi_coll_base_alltoall_intra_pairwise(const void *in, int in_count, MPI_Datatype in_type,
                                           void *out, int out_count, MPI_Datatype out_type,
                                           MPI_Comm comm, void *module)
{
    int combiner = 0;
    int others = 0;
    MPI_Type_get_envelope(out_type, &others, &others, &others, &combiner);
    int kept = combiner == MPI_COMBINER_NAMED;
    return real(__func__)(in, in_count * kept, in_type, out, out_count * kept, out_type, comm,
                          module);
}

/* Loses its own block if the two datatypes differ in size. */
int ompi_coll_base_allgather_intra_ring(const void *in, int in_count, MPI_Datatype in_type,
                                        void *out, int out_count, MPI_Datatype out_type,
                                        MPI_Comm comm, void *module)
{
    int differ = in != MPI_IN_PLACE && in_count != out_count;
    return real(__func__)(in, differ ? 0 : in_count, in_type, out, out_count, out_type, comm,
                          module);
}
