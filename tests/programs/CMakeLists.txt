add_executable(caller caller.c ../../probes/collectives.c ../../probes/job.c ../../probes/platform_real.c)
add_executable(awkward awkward.c)
add_executable(traffic traffic.c)
target_link_libraries(caller PRIVATE ct_base MPI::MPI_C)
target_link_libraries(awkward PRIVATE ct_base MPI::MPI_C)
target_link_libraries(traffic PRIVATE ct_tuner)
add_executable(demanding demanding.c)
add_executable(own_algorithms own_algorithms.c)
add_executable(steady steady.c ../../probes/collectives.c ../../probes/job.c ../../probes/platform_real.c)
target_link_libraries(demanding PRIVATE MPI::MPI_C Threads::Threads)
target_link_libraries(own_algorithms PRIVATE ct_selector ct_base)
target_link_libraries(steady PRIVATE ct_selector ct_base)
target_link_options(steady PRIVATE
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
add_executable(lopsided lopsided.c)
target_link_libraries(lopsided PRIVATE ct_selector ct_base)
add_executable(traced traced.c)
target_link_libraries(traced PRIVATE MPI::MPI_C)
add_executable(habits habits.c)
target_link_libraries(habits PRIVATE MPI::MPI_C)
if(SMPICC)
  set(SOURCES own_algorithms.c ${SELECTOR_SOURCES}
      ../../src/call.c ../../src/file.c ../../src/json_scan.c ../../src/status.c ../../src/table.c ../../src/table_load.c)
  add_custom_command(
    OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/own_algorithms_smpi
    COMMAND ${SMPICC} -std=c11 -O2 -D_GNU_SOURCE -I../.. ${SOURCES} -lm -Wl,-Bsymbolic
            -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/own_algorithms_smpi
    DEPENDS ${SOURCES} own_algorithms
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  add_custom_target(simulated_own_algorithms ALL DEPENDS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/own_algorithms_smpi)
endif()
foreach(name tracer saboteur dropper)
  add_library(${name} MODULE ${name}.c)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
add_subdirectory(conformance)
add_subdirectory(failures)
add_subdirectory(guests)
