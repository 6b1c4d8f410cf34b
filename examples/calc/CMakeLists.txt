# Builds the example against an installed Lathe: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(calc LANGUAGES CXX)

find_package(lathe 0.1 REQUIRED)

add_executable(calc calc.cpp)
target_compile_features(calc PRIVATE cxx_std_17)
target_link_libraries(calc PRIVATE lathe::shared)
