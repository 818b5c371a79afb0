# Each tests/LAYER/NAME_test.c is a cmocka program and the test LAYER/NAME.

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(FILTER support_sources EXCLUDE REGEX "_test\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC phial::static PkgConfig::cmocka PkgConfig::jansson m)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PRIVATE PkgConfig::deflate)
if(PHIAL_SANITIZE)
  target_compile_definitions(test_support PUBLIC PHIAL_SANITIZED)
endif()

# Each folder of Java sources in fixtures/ is compiled on its own, into the same path below the build folder.
find_package(Java 17 REQUIRED COMPONENTS Development)
string(JOIN ":" fixture_libraries /usr/share/java/gson.jar /usr/share/java/picocli.jar /usr/share/java/servlet-api.jar
  /usr/share/java/jackson-annotations.jar /usr/share/java/jackson-core.jar /usr/share/java/jackson-databind.jar)
file(GLOB groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fixtures/*)
foreach(group ${groups})
  file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS ${group}/*.java)
  if(java_sources)
    add_custom_command(OUTPUT ${group}.stamp DEPENDS ${java_sources} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E rm -rf ${group}
      COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 -g -XDignore.symbol.file -encoding UTF-8 -nowarn
        -proc:none -cp ${fixture_libraries} -d ${group} ${java_sources}
      COMMAND ${CMAKE_COMMAND} -E touch ${group}.stamp)
    list(APPEND stamps ${group}.stamp)
  endif()
endforeach()
# Shapes.java writes class files with ASM.
find_file(ASM_JAR asm.jar PATHS /usr/share/java REQUIRED)
add_custom_command(OUTPUT shapes.stamp DEPENDS generators/Shapes.java VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf shapes
  COMMAND ${Java_JAVA_EXECUTABLE} -XX:TieredStopAtLevel=1 -cp ${ASM_JAR} ${CMAKE_CURRENT_SOURCE_DIR}/generators/Shapes.java shapes
  COMMAND ${CMAKE_COMMAND} -E touch shapes.stamp)
list(APPEND stamps shapes.stamp)
add_custom_target(fixtures DEPENDS ${stamps})

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
if(PHIAL_SANITIZE)
  # It links ordinary programs against the installed library.
  list(REMOVE_ITEM test_sources tools/docs_test.c)
endif()
foreach(source ${test_sources})
  string(REGEX REPLACE "_test\\.c$" "" name ${source})
  string(REPLACE "/" "_" target test_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  add_dependencies(${target} fixtures phial)
  add_test(NAME ${name} COMMAND ${target})
endforeach()
if(TARGET test_tools_docs)
  add_dependencies(test_tools_docs phial_shared)
endif()
add_dependencies(test_tools_plugin embed exits linear_constants loop_concat taint thrown)
add_dependencies(test_tools_rewrite count_edges)

add_subdirectory(fuzz)
