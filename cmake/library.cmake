# liblathe, as the targets lathe::static and lathe::shared.
#
# Both hold one object, into which the interface and all that it needs have been linked. Every other symbol there is
# made local, so not even a static link shows Lathe's insides, and after link-time optimisation it is machine code.

set(header ${PROJECT_SOURCE_DIR}/include/lathe/lathe.h)
file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.cpp)
set_source_files_properties(${api_sources} PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include
  COMPILE_DEFINITIONS LATHE_VERSION="${PROJECT_VERSION}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} declarations REGEX "^LATHE_API ")
string(REGEX MATCHALL "lathe_[a-z_]+\\(" roots "${declarations}")
list(TRANSFORM roots REPLACE "(.*)\\(" "-Wl,-u,\\1")

file(CONFIGURE OUTPUT ${GENERATED}/empty.cpp CONTENT "")
add_executable(lathe_linked ${GENERATED}/empty.cpp)
set_target_properties(lathe_linked PROPERTIES
  SUFFIX .o RUNTIME_OUTPUT_DIRECTORY ${GENERATED} POSITION_INDEPENDENT_CODE OFF)
target_link_libraries(lathe_linked PRIVATE lathe_core)
target_link_options(lathe_linked PRIVATE -r -nostdlib -Wl,--no-gc-sections,--force-group-allocation ${roots}
  $<$<CXX_COMPILER_ID:GNU>:-flinker-output=nolto-rel>)

set(library_object ${GENERATED}/liblathe.o)
add_custom_command(
  OUTPUT ${library_object}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=lathe_* --keep-global-symbol=__jit_debug_*
          $<TARGET_FILE:lathe_linked> ${library_object}
  DEPENDS lathe_linked
  COMMENT "Hiding the library's insides"
  VERBATIM)
add_custom_target(lathe_object DEPENDS ${library_object})

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(lathe_${kind} ${type} ${library_object})
  add_library(lathe::${kind} ALIAS lathe_${kind})
  add_dependencies(lathe_${kind} lathe_object)
  set_target_properties(lathe_${kind} PROPERTIES OUTPUT_NAME lathe EXPORT_NAME ${kind} LINKER_LANGUAGE CXX)
  target_include_directories(lathe_${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # A program in C gets these too.
  target_link_libraries(lathe_${kind} PRIVATE stdc++ m ${CMAKE_DL_LIBS} pthread)
endforeach()

# The soname never changes, since the interface only grows. The library stays loaded, as threads call it when they end.
set(versions ${PROJECT_SOURCE_DIR}/src/api/versions.map)
set_target_properties(lathe_shared PROPERTIES SOVERSION 1 VERSION 1.${PROJECT_VERSION} LINK_DEPENDS ${versions})
target_link_options(lathe_shared PRIVATE -Wl,--version-script=${versions} -Wl,-z,nodelete)
