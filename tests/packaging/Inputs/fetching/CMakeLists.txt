# A project that fetches Lathe from URL at COMMIT, and uses its command and both libraries.
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(lathe GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(lathe)

set(examples ${lathe_SOURCE_DIR}/examples)
foreach(kind static shared)
  add_executable(calc_${kind} ${examples}/calc/calc.cpp)
  target_link_libraries(calc_${kind} PRIVATE lathe::${kind})
  add_test(NAME calc_${kind} COMMAND calc_${kind} ${examples}/calc/tour.calc)
  set_tests_properties(calc_${kind} PROPERTIES PASS_REGULAR_EXPRESSION "^75025\n1229\n$")
endforeach()

add_custom_command(
  OUTPUT gcd.o
  COMMAND lathe::command -march=${CMAKE_SYSTEM_PROCESSOR} -filetype=obj ${examples}/gcd.ll -o gcd.o
  DEPENDS lathe::command)
file(CONFIGURE OUTPUT main.cpp CONTENT "extern \"C\" int gcd(int, int);\nint main() { return gcd(1071, 462) != 21; }\n")
add_executable(gcd main.cpp gcd.o)
add_test(NAME gcd COMMAND gcd)
