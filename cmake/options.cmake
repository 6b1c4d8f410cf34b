# What whoever builds Lathe may choose, and the defaults: for Lathe by itself, and inside another project.

include(GNUInstallDirs)

# Other compilers find their own things to warn of, which should not stop a user's build.
set(is_usual_build OFF)
if(PROJECT_IS_TOP_LEVEL AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^Clang 22\\.")
  set(is_usual_build ON)
endif()
option(LATHE_WERROR "Treat warnings in Lathe's sources as errors" ${is_usual_build})
option(LATHE_INSTALL "Install Lathe's commands, libraries and manual" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
elseif(NOT LATHE_INSTALL)
  # The other project builds only what it uses.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()
