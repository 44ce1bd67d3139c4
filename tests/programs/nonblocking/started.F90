! Calls each non-blocking collective that the selector steers in Open MPI, and two persistent ones.
#if defined(WITH_EXTENSION)
#define ALLREDUCE_INIT MPIX_Allreduce_init
#define BCAST_INIT MPIX_Bcast_init
#else
#define ALLREDUCE_INIT MPI_Allreduce_init
#define BCAST_INIT MPI_Bcast_init
#endif
program started
#if defined(WITH_MPI_F08)
    use mpi_f08
#if defined(WITH_EXTENSION)
    use mpi_f08_ext
#endif
    implicit none
    type(MPI_Request) :: request
    type(MPI_Datatype) :: spaced
#else
    implicit none
    include 'mpif.h'
    integer :: request, spaced
#endif
    integer, parameter :: long = 10000
    integer :: rank, ranks, error, i
    integer, volatile :: one(1), total(1), many(2 * long)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)

    total = 1
    call MPI_Iallreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error)
    call complete()
    call require(total(1) == ranks, 'iallreduce')
    one = 2
    call MPI_Ireduce(one, total, 1, MPI_INTEGER, MPI_SUM, 1, MPI_COMM_WORLD, request, error)
    call complete()
    call require(rank /= 1 .or. total(1) == 2 * ranks, 'ireduce')
    call MPI_Iscan(one, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error)
    call complete()
    call require(total(1) == 2 * rank + 2, 'iscan')
    call MPI_Iexscan(one, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error)
    call complete()
    call require(rank == 0 .or. total(1) == 2 * rank, 'iexscan')
    one = rank
    call MPI_Iallgather(one, 1, MPI_INTEGER, many, 1, MPI_INTEGER, MPI_COMM_WORLD, request, error)
    call complete()
    call require(all(many(:ranks) == [(i, i = 0, ranks - 1)]), 'iallgather')

    many = merge([(i, i = 1, 2 * long)], 0, rank == 0)
    call MPI_Type_vector(long, 1, 1 + mod(rank, 2), MPI_INTEGER, spaced, error)
    call MPI_Type_commit(spaced, error)
    if (rank == 0) call MPI_Ibcast(many, long, MPI_INTEGER, 0, MPI_COMM_WORLD, request, error)
    if (rank /= 0) call MPI_Ibcast(many, 1, spaced, 0, MPI_COMM_WORLD, request, error)
    call complete()
    call require(all(many(1:long * (1 + mod(rank, 2)):1 + mod(rank, 2)) == [(i, i = 1, long)]), 'ibcast')

    call ALLREDUCE_INIT(one, total, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, MPI_INFO_NULL, request, error)
    call run_and_free()
    call require(total(1) == ranks - 1, 'allreduce_init')
    call BCAST_INIT(one, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, MPI_INFO_NULL, request, error)
    call run_and_free()
    call require(one(1) == 1, 'bcast_init')
    call MPI_Finalize(error)

contains

    subroutine complete()
        call require(error == MPI_SUCCESS, 'a start')
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    end subroutine

    subroutine run_and_free()
        call MPI_Start(request, error)
        call complete()
        call MPI_Request_free(request, error)
    end subroutine

    subroutine require(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop what
    end subroutine
end program
