# Only the sanitize preset gives it coverage to steer by. In the others it can still repeat an input.
add_executable(lathe_fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
set_target_properties(lathe_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(lathe_fuzzer PRIVATE lathe_core)
target_link_options(lathe_fuzzer PRIVATE -fsanitize=fuzzer)
