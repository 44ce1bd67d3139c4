set(SOURCES
  algorithms.c arena.c attachment.c blocks.c butterflies.c communicator.c connection.c dispatch.c
  elements.c members.c mpi_settings.c placement.c plans.c rings.c selector.c serve_movements.c
  serve_reductions.c serve_uneven.c summary.c trees.c uneven.c vectors.c wire.c wrap_c.c
  wrap_large_counts.c ../guest/next.c ../guest/wrap_lifetime.c)
list(TRANSFORM SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(SELECTOR_SOURCES ${SOURCES} CACHE INTERNAL "")

# The probe links the same objects, so it times the very code that jobs run.
add_library(ct_selector OBJECT ${SOURCES})
offer_headers(ct_selector src)
set_target_properties(ct_selector PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(ct_selector PRIVATE -ftls-model=initial-exec -fno-plt)
target_link_libraries(ct_selector PUBLIC MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})

# A short call spends a few dozen nanoseconds here, many of them in calls between these files.
include(CheckIPOSupported)
check_ipo_supported(RESULT HAS_IPO)
if(HAS_IPO AND NOT COLLTUNE_SANITIZE)
  target_compile_options(ct_selector PRIVATE -O3 -flto)
  target_link_options(ct_selector INTERFACE -flto=auto)
endif()

add_library(colltune_mpi SHARED gates.c)
add_engine(colltune_mpi selector wrap_fortran.c wrap_joining.c)
target_link_libraries(selector_engine PRIVATE ct_selector ct_table)
set_target_properties(colltune_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi)
install(TARGETS colltune_mpi EXPORT colltune LIBRARY DESTINATION ${LIBRARY_DIR})
