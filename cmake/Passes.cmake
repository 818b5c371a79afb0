# phial_add_pass(NAME SOURCE...) builds NAME.so, for `phial run --pass`. It links nothing: the command holds the library.

function(phial_add_pass name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:phial::shared,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
endfunction()
