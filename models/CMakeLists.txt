file(GLOB SOURCES CONFIGURE_DEPENDS *.c)
add_library(ct_models STATIC ${SOURCES})
offer_headers(ct_models models)
target_link_libraries(ct_models PUBLIC ct_base PRIVATE PkgConfig::LAPACKE PkgConfig::CMINPACK)
