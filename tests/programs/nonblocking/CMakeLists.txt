# The tests compile started.F90 themselves.
add_executable(started started.c)
target_link_libraries(started PRIVATE ct_guest MPI::MPI_C Threads::Threads)
