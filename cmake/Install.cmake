# `cmake --install`, with files for find_package and pkg-config; and `cpack`, for a .deb.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS cukiln cukiln_shared EXPORT cukiln INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(CUKILN_COMMAND)
  install(TARGETS cukiln_command EXPORT cukiln)
  cukiln_install_exec(${CMAKE_INSTALL_BINDIR}/..)
endif()
install(DIRECTORY include/cukiln TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC PATTERN Doxyfile EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/cukiln)
install(EXPORT cukiln NAMESPACE cukiln:: FILE cukiln-targets.cmake DESTINATION ${package})
# A later release compiles every program that an earlier one did.
write_basic_package_version_file(cukiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cukiln-config.cmake cmake/CukilnEmbed.cmake
              ${PROJECT_BINARY_DIR}/cukiln-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH library_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cukiln.pc.in cukiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cukiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cukiln authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libzstd-dev, liblz4-dev")
include(CPack)
