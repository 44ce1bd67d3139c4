add_library(colltune_profile MODULE gates.c)
add_engine(colltune_profile profiler
  datatypes.c profiler.c recording.c wrap_collectives.c ../guest/next.c ../guest/wrap_lifetime.c)
offer_headers(profiler_engine src/profiler PRIVATE)
install(TARGETS colltune_profile LIBRARY DESTINATION ${LIBRARY_DIR})
