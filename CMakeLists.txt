cmake_minimum_required(VERSION 3.22)
project(phial VERSION 0.1.0 DESCRIPTION "SSA analysis framework for JVM bytecode" LANGUAGES C)

option(PHIAL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PHIAL_WERROR "Treat warnings as errors" OFF)
set(PHIAL_SANITIZE "" CACHE STRING "A list for -fsanitize; such builds do without jemalloc")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Layers.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)

phial_layer(ir USES Threads::Threads PkgConfig::xxhash m)
phial_layer(cfg ABOVE ir USES PkgConfig::cgraph)
phial_layer(ssa ABOVE cfg)
phial_layer(frontend ABOVE ssa USES PkgConfig::deflate)
phial_layer(analyses ABOVE frontend)
phial_libraries()

add_subdirectory(tools)
if(PHIAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
