! Calls each collective that colltune knows, through the binding that the compiler is told of.
program collectives
#if defined(WITH_MPI_F08)
    use mpi_f08
#elif defined(WITH_MPI)
    use mpi
#endif
    implicit none
#if defined(WITH_MPIF_H)
    include 'mpif.h'
#endif
    integer :: rank, ranks, error, i, one(1)
    integer, allocatable :: places(:), many(:), ones(:)
#if defined(WITH_MPI_F08)
    type(MPI_Comm) :: copy, other
#else
    integer :: copy, other
#endif

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    places = [(i, i = 0, ranks - 1)]
    ones = 1 + 0 * places

    one = rank
    call MPI_Bcast(one, 1, MPI_INTEGER, 2, MPI_COMM_WORLD, error)
    call require(one(1) == 2, 'bcast')
    many = places
    call MPI_Allreduce(MPI_IN_PLACE, many, ranks, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call require(all(many == ranks * places), 'allreduce')
    call MPI_Reduce(ones, many, ranks, MPI_INTEGER, MPI_SUM, 1, MPI_COMM_WORLD, error)
    call require(rank /= 1 .or. all(many == ranks), 'reduce')
    call MPI_Reduce_scatter(places, one, ones, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call require(one(1) == ranks * rank, 'reduce_scatter')
    call MPI_Reduce_scatter_block(places, one, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error)
    call require(one(1) == rank, 'reduce_scatter_block')
    call MPI_Gather(one, 1, MPI_INTEGER, many, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    call require(rank /= 1 .or. all(many == places), 'gather')
    call MPI_Scatter(2 * places, 1, MPI_INTEGER, one, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    call require(one(1) == 2 * rank, 'scatter')
    many = rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, many, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
    call require(all(many == places), 'allgather')
    call MPI_Alltoall(places + 10 * rank, 1, MPI_INTEGER, many, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
    call require(all(many == rank + 10 * places), 'alltoall')
    call MPI_Alltoallv(places + 10 * rank, ones, places, MPI_INTEGER, many, ones, places, MPI_INTEGER, &
                       MPI_COMM_WORLD, error)
    call require(all(many == rank + 10 * places), 'alltoallv')
    call MPI_Allgatherv(one, 1, MPI_INTEGER, many, ones, places, MPI_INTEGER, MPI_COMM_WORLD, error)
    call require(all(many == 2 * places), 'allgatherv')
    call MPI_Gatherv(one, 1, MPI_INTEGER, many, ones, ranks - 1 - places, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    call require(rank /= 1 .or. all(many == 2 * (ranks - 1 - places)), 'gatherv')
    if (rank == 2) then
        call MPI_Scatterv(3 * places, ones, places, MPI_INTEGER, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 2, &
                          MPI_COMM_WORLD, error)
    else
        call MPI_Scatterv(places, ones, places, MPI_INTEGER, one, 1, MPI_INTEGER, 2, MPI_COMM_WORLD, error)
    end if
    call require(rank == 2 .or. one(1) == 3 * rank, 'scatterv')
    call MPI_Scan(ones, many, ranks, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call require(all(many == rank + 1), 'scan')
    call MPI_Exscan(ones, many, ranks, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call require(rank == 0 .or. all(many == rank), 'exscan')
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call require(.true., 'barrier')
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    call MPI_Comm_dup(MPI_COMM_WORLD, other, error)
    call MPI_Comm_free(copy, error)
    call require(copy == MPI_COMM_NULL, 'comm_free')
    call MPI_Comm_disconnect(other, error)
    call require(other == MPI_COMM_NULL, 'comm_disconnect')
    call MPI_Finalize(error)

contains
    subroutine require(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (error /= MPI_SUCCESS .or. .not. holds) error stop what
    end subroutine
end program
