add_library(colltune_profile MODULE
  datatypes.c profiler.c recording.c wrap_c.c wrap_fortran.c
  ../call.c ../tally.c ../selector/attachment.c ../selector/placement.c ../selector/wrap_fortran.c)
offer_headers(colltune_profile src)
target_link_libraries(colltune_profile PRIVATE MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(colltune_profile PRIVATE
  -Wl,-Bsymbolic-functions -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/selector/exports.map)
set_target_properties(colltune_profile PROPERTIES
  C_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS colltune_profile LIBRARY DESTINATION ${LIBRARY_DIR})
