find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB SUITES CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS SUITES)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} unit/main.c)
  target_link_libraries(${name} PRIVATE ct_tuner PkgConfig::CHECK Threads::Threads)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

add_executable(caller programs/caller.c ../probes/collectives.c ../probes/job.c ../probes/platform_real.c)
add_executable(awkward programs/awkward.c)
add_executable(traffic programs/traffic.c)
target_link_libraries(caller PRIVATE ct_base MPI::MPI_C)
target_link_libraries(awkward PRIVATE ct_base MPI::MPI_C)
target_link_libraries(traffic PRIVATE ct_tuner)
add_executable(demanding programs/demanding.c)
add_executable(own_algorithms programs/own_algorithms.c)
add_executable(steady programs/steady.c ../probes/collectives.c ../probes/job.c ../probes/platform_real.c)
target_link_libraries(demanding PRIVATE MPI::MPI_C Threads::Threads)
target_link_libraries(own_algorithms PRIVATE ct_selector ct_base)
target_link_libraries(steady PRIVATE ct_selector ct_base)
target_link_options(steady PRIVATE
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
if(SMPICC)
  set(SOURCES programs/own_algorithms.c ${SELECTOR_SOURCES}
      ../src/call.c ../src/file.c ../src/status.c ../src/table.c ../src/table_load.c)
  add_custom_command(
    OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/own_algorithms_smpi
    COMMAND ${SMPICC} -std=c11 -O2 -D_GNU_SOURCE -I.. ${SOURCES} ${CJSON_LDFLAGS} -lm -Wl,-Bsymbolic
            -o ${CMAKE_CURRENT_BINARY_DIR}/own_algorithms_smpi
    DEPENDS ${SOURCES} own_algorithms
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  add_custom_target(simulated_own_algorithms ALL DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/own_algorithms_smpi)
endif()
foreach(name tracer saboteur)
  add_library(${name} MODULE programs/${name}.c)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

file(GLOB SCRIPTS CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS SCRIPTS)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e/${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e/${name} PROPERTIES
    ENVIRONMENT COLLTUNE_BUILD=${PROJECT_BINARY_DIR} RUN_SERIAL ON TIMEOUT 600)
endforeach()

add_executable(lookup benchmarks/lookup.c)
target_link_libraries(lookup PRIVATE libcolltune)
add_executable(stopwatch testbed/stopwatch.c)
target_link_libraries(stopwatch PRIVATE MPI::MPI_C)
add_executable(overhead benchmarks/overhead.c)
target_link_libraries(overhead PRIVATE ct_base MPI::MPI_C)
