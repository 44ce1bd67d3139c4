# Legal programs that a tuning once broke, and libraries that break an MPI's algorithms.
add_executable(huge huge.c ${PROBES}/conformance/arguments.c)
target_link_libraries(huge PRIVATE ct_core MPI::MPI_C)
add_executable(columns columns.c)
target_link_libraries(columns PRIVATE MPI::MPI_C)
add_library(derived_saboteur MODULE derived_saboteur.c)
target_link_libraries(derived_saboteur PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
