find_package(Python3 REQUIRED COMPONENTS Interpreter)
include_directories(${PROJECT_SOURCE_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB SUITES CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS SUITES)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} unit/main.c)
  target_link_libraries(${name} PRIVATE ct_install PkgConfig::CHECK Threads::Threads)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS sanitizer)
endforeach()

target_sources(test_schedules PRIVATE unit/counting_sink.c)

add_subdirectory(programs)
add_subdirectory(virtual)

# These calibrate within a budget, so they need the cores to themselves.
set(TIMED bench calibrate dashboard_page faults han manual mpich slurm workload)

# Labels say which scripts are worth another run. The rest spend their time inside one MPI.
set(FOR_mpich guest installing_mpich mpich selector sharing)
set(FOR_openmpi5 conformance guest han sharing)
set(FOR_sanitizer inputs installing profile replay result selector serve sharing store upload
  virtual workload)

function(add_script_test name topic)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT COLLTUNE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 600
                       SKIP_REGULAR_EXPRESSION "\nOK [(]skipped=")
  if(name MATCHES "^e2e/test_(selector|virtual|blame|conformance)$")
    set_tests_properties(${name} PROPERTIES COST 100) # the longest start first
  endif()
  if(topic IN_LIST TIMED)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
  foreach(label mpich openmpi5 sanitizer)
    if(topic IN_LIST FOR_${label})
      set_property(TEST ${name} APPEND PROPERTY LABELS ${label})
    endif()
  endforeach()
endfunction()

file(GLOB SCRIPTS CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS SCRIPTS)
  string(REGEX REPLACE ".*/test_(.*)[.]py" "\\1" topic ${script})
  # Of the others, many look inside Open MPI.
  if(MPI_FAMILY STREQUAL mpich AND NOT topic IN_LIST FOR_mpich)
    continue()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  execute_process(COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/e2e/groups.py ${script}
                  OUTPUT_VARIABLE groups)
  if(NOT groups)
    message(FATAL_ERROR "${script} has no tests, or cannot be read")
  endif()
  string(REGEX MATCHALL "[^\n]+" groups ${groups})
  foreach(group IN LISTS groups)
    string(REGEX MATCHALL "[^: ]+" tests ${group})
    list(POP_FRONT tests name)
    add_script_test(e2e/${name} ${topic} ${tests})
  endforeach()
endforeach()

add_executable(lookup benchmarks/lookup.c)
target_link_libraries(lookup PRIVATE libcolltune)
add_library(varied OBJECT benchmarks/varied.c)
target_link_libraries(varied PRIVATE ct_regression)
add_executable(colltune-varied $<TARGET_OBJECTS:ct_cli> $<TARGET_OBJECTS:varied>)
target_link_libraries(colltune-varied PRIVATE ct_install)
add_executable(intervals benchmarks/intervals.c $<TARGET_OBJECTS:varied>)
target_link_libraries(intervals PRIVATE ct_install)
add_executable(stopwatch testbed/stopwatch.c)
target_link_libraries(stopwatch PRIVATE MPI::MPI_C)
add_executable(loopwatch testbed/loopwatch.c)
target_link_libraries(loopwatch PRIVATE MPI::MPI_C)
add_library(ucx_shim MODULE testbed/ucx_shim.c)
target_link_libraries(ucx_shim PRIVATE ${CMAKE_DL_LIBS})
add_executable(overhead benchmarks/overhead.c)
target_link_libraries(overhead PRIVATE ct_core MPI::MPI_C)
add_executable(callers benchmarks/callers.c)
target_link_libraries(callers PRIVATE ct_core MPI::MPI_C)
add_executable(burden benchmarks/burden.c)
target_link_libraries(burden PRIVATE MPI::MPI_C Threads::Threads)
add_executable(setup benchmarks/setup.c)
target_link_libraries(setup PRIVATE ct_selector)
target_link_options(setup PRIVATE -Wl,--wrap=PMPI_Comm_size,--wrap=PMPI_Allgather)

# .ci/fuzz links and runs these. Here they only meet the compiler's warnings and the linters.
file(GLOB FUZZERS CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzzers OBJECT ${FUZZERS})
target_link_libraries(fuzzers PRIVATE ct_install)

add_executable(localised programs/localised.c)
target_link_libraries(localised PRIVATE libcolltune MPI::MPI_C)
