include(CMakePackageConfigHelpers)
set(CONFIG_DIR ${LIBRARY_DIR}/cmake/colltune)
write_basic_package_version_file(colltune-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT colltune NAMESPACE colltune:: FILE colltune-config.cmake DESTINATION ${CONFIG_DIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/colltune-config-version.cmake DESTINATION ${CONFIG_DIR})

configure_file(colltune.pc.in colltune.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/colltune.pc DESTINATION ${LIBRARY_DIR}/pkgconfig)

add_custom_command(OUTPUT colltune.1
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/write-man-page.sh $<TARGET_FILE:colltune> colltune.1
  DEPENDS colltune write-man-page.sh VERBATIM)
add_custom_target(man_page ALL DEPENDS colltune.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/colltune.1 DESTINATION share/man/man1)
install(FILES colltune.bash DESTINATION share/bash-completion/completions RENAME colltune)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/colltune)
install(DIRECTORY ../docs DESTINATION share/doc/colltune)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The colltune maintainers" CACHE STRING "Who maintains the package")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Times MPI's collective algorithms within one allocation, and
writes verified tuning files for Open MPI and MPICH.")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(MPI_FAMILY STREQUAL openmpi)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME colltune-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" SOURCE_PATTERN "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
  "^${SOURCE_PATTERN}/(build[^/]*|colltune-out|[.]git|[.]library)(/|$)" "/(node_modules|__pycache__)(/|$)")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
