find_package(CURL 7.66 REQUIRED)
pkg_check_modules(MICROHTTPD IMPORTED_TARGET libmicrohttpd>=0.9.71)
find_file(COLLTUNE_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
  PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH
  DOC "A browser build of Chart.js 3 or 4, to embed in reports")

file(GLOB ASSETS CONFIGURE_DEPENDS web/*.html web/*.css web/*.js)
set(CHARTS "")
if(EXISTS "${COLLTUNE_CHART_JS}")
  set(CHARTS ${COLLTUNE_CHART_JS})
else()
  message(NOTICE "colltune: Chart.js (libjs-chart.js) was not found, so reports will have no curves")
endif()
add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} "-DASSETS=${ASSETS}" "-DCHARTS=${CHARTS}" -DOUTPUT=assets.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/result/embed.cmake
  DEPENDS result/embed.cmake ${ASSETS} ${CHARTS} VERBATIM)

add_part(store ct_core SQLite::SQLite3)
add_part(import ct_store)
add_part(result ct_table)
add_part(workload ct_result)
add_part(trace ct_workload ct_replay)
add_part(dashboard ct_store ct_result CURL::libcurl)
target_sources(ct_result PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
# As in SQLite, so that both try a lock through the same function of the C library.
set_source_files_properties(store/sql.c PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)

if(MICROHTTPD_FOUND)
  target_link_libraries(ct_dashboard PRIVATE PkgConfig::MICROHTTPD)
  target_compile_definitions(ct_dashboard PUBLIC CT_HAS_SERVER)
else()
  set_source_files_properties(dashboard/server.c PROPERTIES HEADER_FILE_ONLY ON)
  message(NOTICE "colltune: libmicrohttpd was not found, so colltune serve is left out")
endif()
