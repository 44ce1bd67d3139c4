file(GLOB SOURCES CONFIGURE_DEPENDS *.c)
add_library(ct_models STATIC ${SOURCES})
target_link_libraries(ct_models PUBLIC ct_base PRIVATE PkgConfig::LAPACKE PkgConfig::CMINPACK)
