# Programs and tools that the selector must get along with. The tests compile plain.c and revoke.c
# themselves, with other MPIs and other flags.
add_library(site_tool SHARED site_tool.c)
target_link_libraries(site_tool PUBLIC MPI::MPI_C)
add_library(guest_sources OBJECT plain.c revoke.c)
target_link_libraries(guest_sources PRIVATE MPI::MPI_C)
add_executable(by_handle by_handle.c)
target_link_libraries(by_handle PRIVATE ${CMAKE_DL_LIBS})
add_executable(watchful watchful.c)
target_link_libraries(watchful PRIVATE MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(watchful PROPERTIES ENABLE_EXPORTS ON)
