# The command holds the whole library and exports it, so that a plug-in links nothing.
file(GLOB sources CONFIGURE_DEPENDS phial/*.c phial/html/*.c phial/pictures/*.c)
add_executable(phial ${sources})
add_executable(phial::phial ALIAS phial)
set_target_properties(phial PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(phial PRIVATE ${CMAKE_DL_LIBS} PkgConfig::deflate PkgConfig::jansson m)
foreach(layer ${PHIAL_LAYERS})
  target_link_libraries(phial PRIVATE phial_${layer})
endforeach()

# Each of these files becomes a C string in the command: template/demo.c is demo_c.
# The table page_modules lists the scripts among them.
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS phial/template/*)
foreach(path ${embedded_files})
  cmake_path(GET path FILENAME file_name)
  string(MAKE_C_IDENTIFIER ${file_name} name)
  string(TOLOWER ${name} name)
  phial_embed(phial ${name} ${path})
  if(file_name MATCHES "\\.js$")
    string(APPEND module_declarations "extern const char ${name}[];\n")
    string(APPEND module_rows "\"${file_name}\", ${name}, ")
  endif()
endforeach()
file(GENERATE OUTPUT embedded/page_modules.c
  CONTENT "${module_declarations}const char *const page_modules[] = {${module_rows}0};\n")
target_sources(phial PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded/page_modules.c)

# The command compiles passes against these headers, and once installed against their installed copies.
file(RELATIVE_PATH headers_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(phial PRIVATE PHIAL_HEADERS_FROM_COMMAND="${headers_from_command}")
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/phial)
foreach(header ${PHIAL_HEADERS})
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${PROJECT_BINARY_DIR}/include/phial/${name} SYMBOLIC)
endforeach()

# The sanitizers cannot see into jemalloc's blocks.
if(NOT PHIAL_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(phial PRIVATE PkgConfig::jemalloc)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()

add_custom_command(TARGET phial POST_BUILD VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/manual $<TARGET_FILE:phial> ${PROJECT_BINARY_DIR}/phial.1)
