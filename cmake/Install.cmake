# `cmake --install` gives a tree that can be moved: every path in it is relative to the file that holds it.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/phial)

install(TARGETS phial phial_static phial_shared EXPORT phial INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PHIAL_HEADERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/phial)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Where the manual says that they are.
install(DIRECTORY tools/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools)
install(FILES analyses/taint/rules.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/analyses/taint)

install(EXPORT phial NAMESPACE phial:: FILE phial-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(phial-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/phial-config.cmake cmake/Dependencies.cmake cmake/Passes.cmake
  ${PROJECT_BINARY_DIR}/phial-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/phial.pc.in phial.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/phial.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES tools/package/phial.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME phial)
install(FILES tools/package/_phial DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${PROJECT_BINARY_DIR}/phial.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# `cpack` in the build folder makes a .deb and a tarball.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The phial authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "default-jdk-headless, graphviz, gcc, libc6-dev")
  # What find_package(phial) looks for.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pkg-config, libgraphviz-dev, libdeflate-dev, libjansson-dev")
  include(CPack)
endif()
