# This file also works alone, against an installed phial: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(phial_examples LANGUAGES C)
if(NOT TARGET phial::shared)
  find_package(phial REQUIRED)
endif()

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE phial::shared)

foreach(pass count_edges exits linear_constants loop_concat taint thrown)
  phial_add_pass(${pass} ${pass}.c)
endforeach()
