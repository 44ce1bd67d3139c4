file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.c)
file(GLOB COMMANDS CONFIGURE_DEPENDS commands/*.c)
list(REMOVE_ITEM SOURCES ${COMMANDS})

add_library(ct_tuner STATIC ${SOURCES})
offer_headers(ct_tuner tuner)
target_link_libraries(ct_tuner PUBLIC ct_models ct_db PRIVATE PkgConfig::INIH)
target_compile_definitions(ct_tuner PRIVATE
  CT_BIN_TO_PROGRAMS="../${PROGRAMS_DIR}" CT_BIN_TO_PRESETS="../${PRESETS_DIR}"
  CT_BIN_TO_LIBRARIES="../${LIBRARY_DIR}")
set_source_files_properties(mpi/adapter.c applications/preload.c sources/scheduler.c PROPERTIES
  COMPILE_DEFINITIONS "CT_MPIRUN=\"${MPIRUN}\";CT_MPI_FAMILY=\"${MPI_FAMILY}\";CT_BUILT_FOR_OPEN_MPI=$<BOOL:${HAVE_OPEN_MPI}>")

add_executable(colltune ${COMMANDS})
target_link_libraries(colltune PRIVATE ct_tuner)
target_compile_definitions(ct_tuner PUBLIC CT_VERSION="${PROJECT_VERSION}")
install(TARGETS colltune DESTINATION bin)
