cmake_minimum_required(VERSION 3.25)
project(lathe VERSION 0.1.0 DESCRIPTION "An optimising compiler back end for LLVM IR, with a JIT" LANGUAGES CXX)
include(cmake/options.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Designated initialisers leave out the members whose defaults serve.
add_compile_options(-Wall -Wextra $<$<BOOL:${LATHE_WERROR}>:-Werror> -Wno-missing-field-initializers)
# The command and both libraries are linked from the same objects.
add_compile_options(-fPIC -fvisibility=hidden -fvisibility-inlines-hidden)
# GCC's unique symbols could not be made local to the library.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

set(GENERATED ${PROJECT_BINARY_DIR}/generated)
include(cmake/targets.cmake)
include(cmake/generate.cmake)
include(cmake/guest_runtime.cmake)
include(cmake/explain.cmake)
add_custom_target(generated_files DEPENDS ${GENERATED_FILES})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
keep_chosen_targets(library_sources)
add_library(lathe_core STATIC ${library_sources} ${GENERATED_FILES})
target_include_directories(lathe_core PUBLIC src ${GENERATED})
add_dependencies(lathe_core generated_files)
include(cmake/library.cmake)

add_subdirectory(tools/lathe)
add_subdirectory(tools/cc)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/clang_plugin)
endif()
if(LATHE_INSTALL)
  add_subdirectory(packaging)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tests)
endif()
