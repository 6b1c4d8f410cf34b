# Writes guest_runtime.inc, by which the command carries the sources in runtime/guest wherever it is installed.

file(GLOB guest_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/guest/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guest_sources})
set(guest_runtime "")
foreach(source ${guest_sources})
  cmake_path(GET source FILENAME name)
  file(READ ${source} text)
  string(APPEND guest_runtime "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${GENERATED}/guest_runtime.inc CONTENT "@guest_runtime@" @ONLY)
