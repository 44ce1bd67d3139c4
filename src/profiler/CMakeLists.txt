add_library(colltune_profile MODULE gates.c)
add_engine(colltune_profile profiler
  datatypes.c profiler.c recording.c wrap_collectives.c ../call.c ../tally.c
  ../guest/next.c ../guest/wrap_lifetime.c ../selector/attachment.c ../selector/placement.c)
target_link_libraries(profiler_engine PRIVATE m)
install(TARGETS colltune_profile LIBRARY DESTINATION ${LIBRARY_DIR})
