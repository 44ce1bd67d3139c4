# Legal programs that a tuning once broke, and libraries that break an MPI's algorithms.
add_executable(huge huge.c)
target_link_libraries(huge PRIVATE ct_base MPI::MPI_C)
