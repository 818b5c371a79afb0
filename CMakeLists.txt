cmake_minimum_required(VERSION 3.22)
project(phial VERSION 0.1.0 DESCRIPTION "SSA analysis framework for JVM bytecode" LANGUAGES C)

option(PHIAL_TESTS "Build the tests, which need more packages: see tools/setup.sh" OFF)
option(PHIAL_WERROR "Treat warnings as errors" OFF)
set(PHIAL_SANITIZE "" CACHE STRING "A list for -fsanitize; such builds do without jemalloc")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Passes.cmake)

pkg_check_modules(xxhash REQUIRED libxxhash) # only its header is used

phial_layer(ir USES Threads::Threads m)
target_include_directories(phial_ir PRIVATE ${xxhash_INCLUDE_DIRS})
phial_layer(cfg ABOVE ir USES PkgConfig::cgraph)
phial_layer(ssa ABOVE cfg)
phial_layer(frontend ABOVE ssa USES PkgConfig::deflate)
phial_layer(analyses ABOVE frontend USES PkgConfig::jansson)
phial_libraries()

add_subdirectory(tools)
include(cmake/Install.cmake)
if(PHIAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
