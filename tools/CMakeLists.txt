# The command holds the whole library and exports it, so that a plug-in links nothing.
file(GLOB sources CONFIGURE_DEPENDS phial/*.c)
add_executable(phial ${sources})
set_target_properties(phial PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
foreach(layer ${PHIAL_LAYERS})
  target_link_libraries(phial PRIVATE phial_${layer})
endforeach()

# The sanitizers cannot see into jemalloc's blocks.
if(NOT PHIAL_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(phial PRIVATE PkgConfig::jemalloc)
endif()

add_subdirectory(bench)
