# Libraries that make a node, a file system or an MPI misbehave.
foreach(name bad_node fake_proc no_locks no_sharing node_loss read_only)
  add_library(${name} MODULE ${name}.c)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
foreach(name bad_node node_loss read_only)
  target_link_libraries(${name} PRIVATE MPI::MPI_C)
endforeach()

add_executable(late_start late_start.c ${PROBES}/job.c ${PROBES}/team.c
  ${PROBES}/timing.c ${PROBES}/tree.c)
target_link_libraries(late_start PRIVATE ct_core ct_report MPI::MPI_C)
