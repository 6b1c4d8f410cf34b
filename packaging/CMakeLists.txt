# What `cmake --install` and CPack put in place. No installed file names the prefix, so the tree may be moved.

include(CMakePackageConfigHelpers)

install(TARGETS lathe lathe_static lathe_shared EXPORT lathe)
install(DIRECTORY ../include/lathe TYPE INCLUDE)
install(DIRECTORY ../docs ../examples TYPE DOC)
install(FILES ../README.md ../LICENSE TYPE DOC)

# For find_package. A later release serves for any earlier one, since the interface only grows.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lathe)
install(EXPORT lathe NAMESPACE lathe:: FILE lathe-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lathe-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lathe-config-version.cmake DESTINATION ${package_folder})

# For pkg-config.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(lathe.pc.in lathe.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lathe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:lathe>)
set(manual ${CMAKE_CURRENT_BINARY_DIR}/lathe.1)
add_custom_command(
  OUTPUT ${manual}
  COMMAND ${CMAKE_COMMAND} "-DLATHE=${command}" -DVERSION=${PROJECT_VERSION} -DOUTPUT=${manual}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
  DEPENDS lathe manual.cmake lathe.1.in
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_target(lathe_manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
file(CONFIGURE OUTPUT alias.1 CONTENT ".so man1/lathe.1\n")
foreach(name lathe-cc lathe-c++)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/alias.1 RENAME ${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()

foreach(name lathe lathe-cc lathe-c++)
  install(FILES completion.bash RENAME ${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
if(EXISTS /etc/debian_version)  # Its zsh does not look there under /usr.
  install(FILES completion.zsh RENAME _lathe DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()
install(FILES completion.zsh RENAME _lathe DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Lathe project")
  set(CPACK_PACKAGE_FILE_NAME lathe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION "Lathe compiles LLVM IR to objects, to assembly, or into a running process. It takes
llc's flags and links no part of LLVM. This package has the commands, the library and its headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|\\.git)/" "/__pycache__/" "/\\.mypy_cache/")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, clang-22")
  include(CPack)
endif()
