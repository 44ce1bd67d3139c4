! On two ranks: rank 1 waits 0.1 s for a collective and as long for a message, both by waits and tests.
program paced
#ifdef WITH_MPI_F08
  use mpi_f08
#else
  use mpi
#endif
  use iso_c_binding
  implicit none
  interface
    subroutine usleep(microseconds) bind(c)
      import c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
#ifdef WITH_MPI_F08
  type(MPI_Request) :: requests(1)
#else
  integer :: requests(1)
#endif
  integer :: rank, error, round
  integer, asynchronous :: number(1)
  logical :: done

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  number = 1
  do round = 1, 4
    if (rank == 0) call usleep(50000)
    if (round <= 2) then
      call MPI_Iallreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(1), error)
    else if (rank == 0) then
      call MPI_Isend(number, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(1), error)
    else
      call MPI_Irecv(number, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(1), error)
    end if
    done = mod(round, 2) == 0
    if (done) call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
    do while (.not. done)
      call MPI_Test(requests(1), done, MPI_STATUS_IGNORE, error)
    end do
  end do
  if (number(1) /= 4) error stop
  call MPI_Finalize(error)
end program
