# lathe-clang.so. It links no part of LLVM: the clang that loads it has all that it calls.

# A sanitizer's runtime must be in a process from its start, so clang could not load that build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES -fsanitize)
  return()
endif()

find_path(LATHE_LLVM_HEADERS llvm/Plugins/PassPlugin.h HINTS /usr/lib/llvm-22/include
          DOC "The folder of LLVM 22's headers, for the clang plugin")
if(LATHE_LLVM_HEADERS)
  file(STRINGS ${LATHE_LLVM_HEADERS}/llvm/Config/llvm-config.h is_llvm_22 REGEX "define LLVM_VERSION_MAJOR 22$")
endif()
if(NOT is_llvm_22)
  message(STATUS "LLVM 22's headers were not found, so the clang plugin is left out")
  return()
endif()

add_library(lathe_clang MODULE plugin.cpp)
set_target_properties(lathe_clang PROPERTIES PREFIX "" OUTPUT_NAME lathe-clang
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(lathe_clang SYSTEM PRIVATE ${LATHE_LLVM_HEADERS})
target_compile_options(lathe_clang PRIVATE -fno-rtti)  # LLVM may have been built without it.
target_link_libraries(lathe_clang PRIVATE lathe::static)
target_link_options(lathe_clang PRIVATE -Wl,--exclude-libs,ALL)

if(LATHE_INSTALL)
  install(TARGETS lathe_clang DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
