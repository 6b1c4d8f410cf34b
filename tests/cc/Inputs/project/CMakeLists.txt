cmake_minimum_required(VERSION 3.25)
project(greeting C CXX)

include(CheckCCompilerFlag)
check_c_compiler_flag(-ffunction-sections takes_sections)
check_c_compiler_flag(-femulated-tls takes_emulated_tls)
message(STATUS "${CMAKE_C_COMPILER_ID}, pointers of ${CMAKE_SIZEOF_VOID_P}, ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}")

add_library(greet SHARED ../greet.c)
add_executable(greeting throws.cpp)
target_link_libraries(greeting greet)
