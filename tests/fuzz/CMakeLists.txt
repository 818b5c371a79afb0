# Each NAME_fuzzer.c is the program fuzz_NAME. In the fuzz preset it is a libFuzzer target:
#
#     cmake --preset fuzz && cmake --build --preset fuzz
#     mkdir -p build-fuzz/found && build-fuzz/tests/fuzz/fuzz_zip build-fuzz/found tests/fuzz/corpus/zip
#
# Elsewhere it replays corpus/NAME, as the test fuzz/NAME. An input that once found a fault belongs there.

add_library(fuzz_support STATIC bundle.c drive.c small_jdk.c)
target_include_directories(fuzz_support PRIVATE ${PROJECT_SOURCE_DIR}/frontend)
target_link_libraries(fuzz_support PUBLIC test_support)

foreach(name class folder image program text zip)
  add_executable(fuzz_${name} ${name}_fuzzer.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  if(PHIAL_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endforeach()
if(PHIAL_SANITIZE MATCHES fuzzer)
  target_sources(fuzz_program PRIVATE mutator.c)
endif()
