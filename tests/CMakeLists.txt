find_package(GTest QUIET)
file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS *_test.cpp)
keep_chosen_targets(unit_test_sources)
if(GTest_FOUND AND unit_test_sources)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_test_sources})
  set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_include_directories(unit_tests PRIVATE .)
  target_link_libraries(unit_tests PRIVATE lathe_core GTest::gtest_main)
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

# `lit-22 BUILD/tests` runs the file tests, and `lit-22 BUILD/tests/emit/aliases.ll` runs one.
configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
