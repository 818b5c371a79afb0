# What libphial links. The installed package finds them again, for those who link it statically.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET GLOBAL libcgraph)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
