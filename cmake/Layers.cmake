# A layer is a folder and a target. It sees its own headers and the public headers of the layers below,
# so an upward include does not compile.

function(phial_layer path)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "ABOVE;USES")
  set(folder ${PROJECT_SOURCE_DIR}/${path})
  cmake_path(GET path FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(phial_${name} OBJECT ${sources})
  target_include_directories(phial_${name} PUBLIC ${folder}/include PRIVATE ${folder})
  target_link_libraries(phial_${name} PRIVATE ${layer_USES})
  foreach(lower ${layer_ABOVE})
    target_link_libraries(phial_${name} PUBLIC phial_${lower})
  endforeach()
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/include/phial/*)
  set(PHIAL_HEADERS ${PHIAL_HEADERS} ${headers} PARENT_SCOPE)
  set(PHIAL_LAYERS ${PHIAL_LAYERS} ${name} PARENT_SCOPE)
  set(PHIAL_DEPENDENCIES ${PHIAL_DEPENDENCIES} ${layer_USES} PARENT_SCOPE)
endfunction()

# Makes libphial.a (phial::static) and libphial.so (phial::shared) of all the layers.
function(phial_libraries)
  foreach(form static shared)
    string(TOUPPER ${form} type)
    add_library(phial_${form} ${type})
    add_library(phial::${form} ALIAS phial_${form})
    set_target_properties(phial_${form} PROPERTIES OUTPUT_NAME phial EXPORT_NAME ${form})
    target_link_libraries(phial_${form} PRIVATE ${PHIAL_DEPENDENCIES})
    foreach(layer ${PHIAL_LAYERS})
      target_sources(phial_${form} PRIVATE $<TARGET_OBJECTS:phial_${layer}>)
      target_include_directories(phial_${form} PUBLIC
        "$<BUILD_INTERFACE:$<TARGET_PROPERTY:phial_${layer},INTERFACE_INCLUDE_DIRECTORIES>>")
    endforeach()
  endforeach()
  set_target_properties(phial_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()
