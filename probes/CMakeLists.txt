file(GLOB COMMON CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c conformance/*.c)
list(REMOVE_ITEM COMMON cvar.c own.c platform_real.c report.c smpi.c)
# The MPIs that a program built with this header can run on.
set(CONTROL_FOR_mpich mpich/*.c intelmpi/*.c)
set(CONTROL_FOR_openmpi openmpi/*.c)
file(GLOB CONTROL CONFIGURE_DEPENDS steering/*.c ${CONTROL_FOR_${MPI_FAMILY}})
set(VOCABULARY ../src/core/call.c ../src/core/measurement.c ../src/core/memory.c)
set(OUTPUT_DIR ${PROJECT_BINARY_DIR}/${PROGRAMS_DIR})

# The tuner shares the protocol and each MPI's names, which need no MPI.
add_library(ct_probes INTERFACE)
offer_headers(ct_probes probes INTERFACE)

# Test programs reply in the same way.
add_library(ct_report STATIC report.c)
target_link_libraries(ct_report PRIVATE ct_probes MPI::MPI_C)

add_executable(colltune-probe ${COMMON} ${CONTROL} cvar.c own.c platform_real.c)
target_link_libraries(colltune-probe PRIVATE ct_probes ct_report ct_selector)
optimise_across_files(colltune-probe)
# It stands in for a function of UCC's.
set_target_properties(colltune-probe PROPERTIES ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY ${OUTPUT_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS colltune-probe DESTINATION ${PROGRAMS_DIR})

# smpicc makes a shared object that the simulator loads, so it cannot be an ordinary target.
find_program(SMPICC smpicc)
if(SMPICC)
  file(GLOB HEADERS CONFIGURE_DEPENDS *.h conformance/*.h ../src/core/*.h)
  add_custom_command(
    OUTPUT ${OUTPUT_DIR}/colltune-probe-smpi
    COMMAND ${CMAKE_COMMAND} -E make_directory ${OUTPUT_DIR}
    COMMAND ${SMPICC} -std=c11 -O2 -Wall -Wextra $<$<BOOL:${COLLTUNE_WERROR}>:-Werror> -D_GNU_SOURCE
            -I.. ${COMMON} ${VOCABULARY} report.c smpi.c -lm -o ${OUTPUT_DIR}/colltune-probe-smpi
    DEPENDS ${COMMON} ${VOCABULARY} report.c smpi.c ${HEADERS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(colltune-probe-smpi ALL DEPENDS ${OUTPUT_DIR}/colltune-probe-smpi)
  install(PROGRAMS ${OUTPUT_DIR}/colltune-probe-smpi DESTINATION ${PROGRAMS_DIR})
else()
  message(STATUS "No smpicc: building without the probe for SimGrid")
endif()
