set(SOURCES
  algorithms.c arena.c attachment.c blocks.c butterflies.c communicator.c connection.c dispatch.c
  elements.c placement.c rings.c selector.c summary.c trees.c uneven.c vectors.c wire.c
  wrap_large_counts.c wrap_lifetime.c wrap_movements.c wrap_reductions.c wrap_uneven.c)
list(TRANSFORM SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(SELECTOR_SOURCES ${SOURCES} CACHE INTERNAL "")

# The probe links the same objects, so it times the very code that jobs run.
add_library(ct_selector OBJECT ${SOURCES} wrap_fortran.c)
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

add_library(colltune_mpi SHARED)
target_link_libraries(colltune_mpi PRIVATE ct_selector ct_table)
target_link_options(colltune_mpi PRIVATE
  -Wl,-Bsymbolic-functions -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(colltune_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS colltune_mpi EXPORT colltune LIBRARY DESTINATION ${LIBRARY_DIR})
