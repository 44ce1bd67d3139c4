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
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${ASSETS} ${CHARTS} VERBATIM)

file(GLOB SOURCES CONFIGURE_DEPENDS *.c dashboard/*.c trace/*.c)
list(FILTER SOURCES EXCLUDE REGEX "/dashboard/server\\.c$")
add_library(ct_db STATIC ${SOURCES} ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
offer_headers(ct_db db)
# As in SQLite, so that both try a lock through the same function of the C library.
set_source_files_properties(sql.c PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)
target_link_libraries(ct_db PUBLIC ct_base PkgConfig::CJSON PRIVATE SQLite::SQLite3 CURL::libcurl Threads::Threads)

if(MICROHTTPD_FOUND)
  target_sources(ct_db PRIVATE dashboard/server.c)
  target_link_libraries(ct_db PRIVATE PkgConfig::MICROHTTPD)
  target_compile_definitions(ct_db PUBLIC CT_HAS_SERVER)
else()
  message(NOTICE "colltune: libmicrohttpd was not found, so colltune serve is left out")
endif()
