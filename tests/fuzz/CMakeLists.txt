# A project of its own, for Clang, so that it needs no MPI and compiles little but the parsers.
cmake_minimum_required(VERSION 3.18)
project(colltune_fuzz LANGUAGES C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libcjson inih)

get_filename_component(ROOT ../.. ABSOLUTE)
include_directories(${ROOT})
add_compile_definitions(_GNU_SOURCE CT_BIN_TO_PROGRAMS="" CT_BIN_TO_PRESETS="" CT_BIN_TO_LIBRARIES=""
  CT_MPIRUN="" CT_MPI_FAMILY="" CT_VERSION="")
add_compile_options(-std=c11 -gline-tables-only)
set(SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all)

function(add_sources target)
  list(TRANSFORM ARGN PREPEND ${ROOT}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC PkgConfig::LIBRARIES m)
endfunction()

add_sources(parsers tests/fuzz/fuzz.c src/core/*.c src/table/*.c db/dashboard/address.c db/dashboard/token.c
  db/import/*.c db/result/result.c db/result/shape.c db/store/comparable.c db/store/records.c db/trace/*.c db/workload/*.c
  tuner/options/*.c tuner/mpi/openmpi/*.c tuner/mpi/ucc/*.c tuner/mpi/settings.c tuner/install/block.c
  tuner/measure/probe.c tuner/measure/scheduler.c tuner/measure/slurm_topology.c)
target_compile_options(parsers PUBLIC ${SANITIZE} -fsanitize=fuzzer-no-link)

# What the parsers need in order to link, such as the adapters' lists of algorithms.
add_sources(support src/algorithms/*.c src/algorithms/*/*.c models/regression/catalog.c db/result/versions.c
  tuner/system/*.c tuner/mpi/*.c tuner/mpi/intelmpi/*.c tuner/mpi/mpich/*.c tuner/mpi/mvapich/*.c
  tuner/mpi/other/*.c tuner/mpi/smpi/*.c)
target_link_libraries(parsers PUBLIC support)
target_link_libraries(support PUBLIC parsers)

file(GLOB FUZZERS CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS FUZZERS)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE parsers)
  target_link_options(${name} PRIVATE ${SANITIZE} -fsanitize=fuzzer)
endforeach()
