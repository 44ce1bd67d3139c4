add_compile_definitions(CT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(system/paths.c PROPERTIES COMPILE_DEFINITIONS
  "CT_BIN_TO_PROGRAMS=\"../${PROGRAMS_DIR}\";CT_BIN_TO_PRESETS=\"../${PRESETS_DIR}\";CT_BIN_TO_LIBRARIES=\"../${LIBRARY_DIR}\"")
set_source_files_properties(mpi/adapter.c measure/preload.c measure/scheduler.c PROPERTIES
  COMPILE_DEFINITIONS "CT_MPIRUN=\"${MPIRUN}\";CT_MPI_FAMILY=\"${MPI_FAMILY}\"")

add_part(system ct_core)
add_part(options ct_system ct_import ct_table ct_probes PkgConfig::INIH)
add_part(mpi ct_options ct_regression ct_guest)
add_part(site ct_mpi ct_trace)
add_part(measure ct_site)
add_part(decide ct_measure)
add_part(plan ct_decide)
add_part(publish ct_plan ct_dashboard)
add_part(install ct_publish)

file(GLOB COMMANDS CONFIGURE_DEPENDS cli/*.c)
add_library(ct_cli OBJECT ${COMMANDS})
offer_headers(ct_cli tuner/cli PRIVATE)
target_link_libraries(ct_cli PUBLIC ct_install)
add_executable(colltune)
target_link_libraries(colltune PRIVATE ct_cli)
install(TARGETS colltune DESTINATION bin)
