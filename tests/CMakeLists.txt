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

add_subdirectory(programs)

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
add_library(ucx_shim MODULE testbed/ucx_shim.c)
target_link_libraries(ucx_shim PRIVATE ${CMAKE_DL_LIBS})
add_executable(overhead benchmarks/overhead.c)
target_link_libraries(overhead PRIVATE ct_base MPI::MPI_C)
