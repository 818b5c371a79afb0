# find_package(phial) gives the libraries phial::shared and phial::static, the command phial::phial, and phial_add_pass.

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/phial-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Passes.cmake)
