add_part(core PkgConfig::CJSON Threads::Threads m)
add_part(table ct_core)
add_part(hardware ct_table)
add_part(algorithms ct_core)
add_part(runtime ct_algorithms MPI::MPI_C ${CMAKE_DL_LIBS})
if(HWLOC_FOUND)
  target_compile_definitions(ct_runtime PRIVATE CT_HAS_HWLOC)
  target_link_libraries(ct_runtime PRIVATE PkgConfig::HWLOC)
else()
  message(NOTICE "colltune: hwloc was not found, so the selector will not tell a node's sockets apart")
endif()

add_library(libcolltune SHARED "$<FILTER:$<TARGET_OBJECTS:ct_table>,INCLUDE,/(table|load)[.]c[.]o$>")
target_link_libraries(libcolltune PRIVATE ct_table)
target_include_directories(libcolltune INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(libcolltune PROPERTIES OUTPUT_NAME colltune EXPORT_NAME colltune LINKER_LANGUAGE C
  VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER core/colltune.h)
install(TARGETS libcolltune EXPORT colltune
  LIBRARY DESTINATION ${LIBRARY_DIR} PUBLIC_HEADER DESTINATION include)

add_subdirectory(guest)
add_subdirectory(profiler)
add_subdirectory(selector)

# Without it, a prefetch for writing becomes one for reading. Older processors pass it over.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ct_algorithms PUBLIC -mprfchw)
endif()

# A short call spends a few dozen nanoseconds in these, many of them in calls between their files.
foreach(part ct_algorithms ct_runtime ct_selector)
  target_compile_options(${part} PRIVATE -ftls-model=initial-exec -fno-plt)
  if(USES_LTO)
    target_compile_options(${part} PRIVATE -O3 -flto -ffat-lto-objects)
  endif()
endforeach()
optimise_across_files(selector_engine)
