file(GLOB SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM SOURCES gates.c)

add_library(colltune_profile MODULE gates.c)
add_engine(colltune_profile profiler ${SOURCES} ../guest/next.c ../guest/wrap_lifetime.c)
offer_headers(colltune_profile src/profiler PRIVATE)
offer_headers(profiler_engine src/profiler PRIVATE)
install(TARGETS colltune_profile LIBRARY DESTINATION ${LIBRARY_DIR})
