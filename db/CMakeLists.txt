file(GLOB SOURCES CONFIGURE_DEPENDS *.c)
add_library(ct_db STATIC ${SOURCES})
target_link_libraries(ct_db PUBLIC ct_base PRIVATE SQLite::SQLite3)
