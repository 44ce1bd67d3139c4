add_library(ct_table OBJECT call.c file.c json_scan.c status.c table.c table_load.c)
offer_headers(ct_table src)
set_target_properties(ct_table PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(ct_table PUBLIC m)

add_library(libcolltune SHARED)
target_link_libraries(libcolltune PRIVATE ct_table)
target_include_directories(libcolltune INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(libcolltune PROPERTIES OUTPUT_NAME colltune EXPORT_NAME colltune
  VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER colltune.h)
install(TARGETS libcolltune EXPORT colltune
  LIBRARY DESTINATION ${LIBRARY_DIR} PUBLIC_HEADER DESTINATION include)

# The same code and more, for colltune's own programs.
add_library(ct_base STATIC measurement.c memory.c tally.c units.c)
target_link_libraries(ct_base PUBLIC ct_table)

add_subdirectory(guest)
add_subdirectory(profiler)
add_subdirectory(selector)
