cmake_minimum_required(VERSION 3.25)
project(lathe VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave out the members whose defaults serve.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# The command and both libraries are linked from the same objects.
add_compile_options(-fPIC -fvisibility=hidden -fvisibility-inlines-hidden)

set(GENERATED ${CMAKE_BINARY_DIR}/generated)
include(cmake/targets.cmake)
include(cmake/generate.cmake)
add_custom_target(generated_files DEPENDS ${GENERATED_FILES})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
keep_chosen_targets(library_sources)
add_library(lathe_core STATIC ${library_sources} ${GENERATED_FILES})
target_include_directories(lathe_core PUBLIC src ${GENERATED})
add_dependencies(lathe_core generated_files)
include(cmake/library.cmake)

add_subdirectory(tools/lathe)
add_subdirectory(tools/cc)
add_subdirectory(tests)
