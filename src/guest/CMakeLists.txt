# The name by which a program of this MPI asks for it. A front compares it with what is loaded.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/linked.c
  "#include <mpi.h>\nint main(void) { return MPI_Finalize(); }\n")
try_compile(MPI_PROGRAM_LINKS ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/linked.c
  LINK_LIBRARIES MPI::MPI_C COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/linked)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${CMAKE_CURRENT_BINARY_DIR}/linked OUTPUT_VARIABLE HEADERS)
if(HEADERS MATCHES "NEEDED +(libmpi[^\n]*)")
  set(MPI_LIBRARY_NAME ${CMAKE_MATCH_1})
else()
  set(MPI_LIBRARY_NAME libmpi.so)
  message(NOTICE "colltune: the MPI seems to be no shared library, so the selector will stand aside")
endif()

set(EXPORTS -Wl,-Bsymbolic-functions -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(ct_guest INTERFACE)
offer_headers(ct_guest src/guest INTERFACE)

add_library(ct_front OBJECT front.c gates.c)
set_target_properties(ct_front PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(ct_front PRIVATE CT_MPI_LIBRARY="${MPI_LIBRARY_NAME}")
target_include_directories(ct_front SYSTEM PUBLIC
  $<TARGET_PROPERTY:MPI::MPI_C,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ct_front PUBLIC ct_guest ct_core ${CMAKE_DL_LIBS})
target_link_options(ct_front INTERFACE ${EXPORTS} -Wl,-z,nodelete)

# What an engine has beyond the code that a program may link in.
add_library(ct_engine OBJECT fortran.c wrap_lifetime_fortran.c)
set_target_properties(ct_engine PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(ct_engine PUBLIC ct_guest ct_runtime)
target_link_options(ct_engine INTERFACE ${EXPORTS})

# Makes the module colltune/NAME.so for the target `front`, from the remaining arguments. A module may
# take it from the build tree, where the usual search path would include the working directory.
function(add_engine front name)
  add_library(${name}_engine MODULE ${ARGN})
  target_link_libraries(${name}_engine PRIVATE ct_engine)
  set_target_properties(${name}_engine PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/colltune
    C_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${name}_engine LIBRARY DESTINATION ${LIBRARY_DIR}/colltune)
  target_link_libraries(${front} PRIVATE ct_front)
  set_target_properties(${front} PROPERTIES C_VISIBILITY_PRESET hidden)
  add_dependencies(${front} ${name}_engine)
endfunction()

foreach(name agent fit)
  add_executable(colltune-${name} ${name}.c)
  target_link_libraries(colltune-${name} PRIVATE ct_guest ct_hardware)
  set_target_properties(colltune-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PROGRAMS_DIR})
  install(TARGETS colltune-${name} DESTINATION ${PROGRAMS_DIR})
endforeach()
