# Each tests/LAYER/NAME_test.c is a cmocka program and the test LAYER/NAME.

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC phial::static PkgConfig::cmocka m)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PRIVATE PkgConfig::deflate)
if(PHIAL_SANITIZE)
  target_compile_definitions(test_support PUBLIC PHIAL_SANITIZED)
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source ${test_sources})
  string(REGEX REPLACE "_test\\.c$" "" name ${source})
  string(REPLACE "/" "_" target test_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${target})
endforeach()
