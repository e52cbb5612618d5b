# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(rsqf_examples C CXX)

set(WANTED 0.2 CACHE STRING "The oldest version of rsqf to accept")
find_package(rsqf ${WANTED} CONFIG REQUIRED)

add_executable(membership membership.c)
target_link_libraries(membership PRIVATE rsqf::static)

add_executable(counting counting.cpp)
target_compile_features(counting PRIVATE cxx_std_17)
target_link_libraries(counting PRIVATE rsqf::rsqf)
