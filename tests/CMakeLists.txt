# A program that links the library needs the same sanitizers.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(REGEX MATCH "-fsanitize=[a-z,]+" SANITIZERS "${CMAKE_CXX_FLAGS_${build_type}}")

find_package(GTest QUIET)
file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS *_test.cpp)
keep_chosen_targets(unit_test_sources)
file(GLOB library_test_sources CONFIGURE_DEPENDS api/*_test.cpp jit/*_test.cpp)
list(REMOVE_ITEM unit_test_sources ${library_test_sources})
if(GTest_FOUND AND unit_test_sources)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_test_sources})
  set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_include_directories(unit_tests PRIVATE .)
  target_link_libraries(unit_tests PRIVATE lathe_core GTest::gtest_main)

  # These see only what users do: the public headers, and the shared library.
  add_executable(library_tests EXCLUDE_FROM_ALL ${library_test_sources} api/Inputs/watch.cpp)
  set_target_properties(library_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR} ENABLE_EXPORTS ON)
  target_include_directories(library_tests PRIVATE .)
  target_link_libraries(library_tests PRIVATE lathe::shared GTest::gtest_main)
  if(SANITIZERS MATCHES thread)  # Its operator new cannot be replaced, as watch.cpp needs.
    target_link_options(library_tests PRIVATE -fno-sanitize-link-c++-runtime)
  endif()
  add_dependencies(unit_tests library_tests)
  if(TARGET lathe_fuzzer)
    add_dependencies(unit_tests lathe_fuzzer)
  endif()
endif()

# Draws the cases by which the lifter's semantics are compared with qemu.
file(GLOB semantics_sources lift/semantics/Inputs/*.cpp)
keep_chosen_targets(semantics_sources)
if(semantics_sources)
  add_executable(semantics_cases EXCLUDE_FROM_ALL ${semantics_sources})
  set_target_properties(semantics_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_link_libraries(semantics_cases PRIVATE lathe_core)
  if(TARGET unit_tests)
    add_dependencies(unit_tests semantics_cases)
  endif()
endif()

add_executable(calc ../examples/calc/calc.cpp)
set_target_properties(calc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR} EXCLUDE_FROM_ALL ON)
target_link_libraries(calc PRIVATE lathe::shared)
if(TARGET unit_tests)
  add_dependencies(unit_tests calc)
endif()

# `lit-22 BUILD/tests` runs the file tests, and `lit-22 BUILD/tests/emit/aliases.ll` runs one.
configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
