set(ONLY_PRELOADED wrap_fortran.c wrap_joining.c wrap_nonblocking_fortran.c)
file(GLOB SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM SOURCES gates.c ${ONLY_PRELOADED})

# The probe links the same objects, so it times the very code that jobs run.
add_library(ct_selector OBJECT ${SOURCES} ../guest/next.c ../guest/wrap_lifetime.c)
offer_headers(ct_selector src/selector PUBLIC)
set_target_properties(ct_selector PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(ct_selector PUBLIC ct_guest ct_runtime ct_hardware)

add_library(colltune_mpi SHARED gates.c)
add_engine(colltune_mpi selector ${ONLY_PRELOADED})
target_link_libraries(selector_engine PRIVATE ct_selector)
set_target_properties(colltune_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi)
install(TARGETS colltune_mpi EXPORT colltune LIBRARY DESTINATION ${LIBRARY_DIR})
