# Stand-ins for a GPU's driver and for an MPI that knows it, and a program that uses them.
add_library(cuda MODULE driver.c)
add_library(gpu_aware_mpi MODULE aware_mpi.c)
target_link_libraries(gpu_aware_mpi PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
add_executable(on_gpu on_gpu.c)
target_link_libraries(on_gpu PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
