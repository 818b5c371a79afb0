add_executable(phial-floor floor.c)
target_link_libraries(phial-floor PRIVATE phial::static)
set_target_properties(phial-floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
