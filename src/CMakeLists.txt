add_library(ct_table OBJECT call.c file.c status.c table.c table_load.c)
set_target_properties(ct_table PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(ct_table PUBLIC PkgConfig::CJSON m)

add_library(libcolltune SHARED)
target_link_libraries(libcolltune PRIVATE ct_table)
set_target_properties(libcolltune PROPERTIES
  OUTPUT_NAME colltune VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER colltune.h)
install(TARGETS libcolltune LIBRARY DESTINATION ${LIBRARY_DIR} PUBLIC_HEADER DESTINATION include)

# The same code and more, for colltune's own programs.
add_library(ct_base STATIC measurement.c memory.c tally.c units.c)
target_link_libraries(ct_base PUBLIC ct_table)

# Both MPIs call their launcher mpirun, and the two take different options.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h HAVE_OPEN_MPI)
target_compile_definitions(ct_base INTERFACE CT_BUILT_FOR_OPEN_MPI=$<BOOL:${HAVE_OPEN_MPI}>)

add_subdirectory(profiler)
add_subdirectory(selector)
