# The language, warnings and sanitizers, for every target of the project.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

add_compile_definitions(_GNU_SOURCE PHIAL_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
  -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-unused-parameter
  -Wno-missing-field-initializers
  # Java rounds after every floating-point operation.
  -ffp-contract=off
  # Lets the compiler inline exported functions into their neighbours.
  -fno-semantic-interposition)

if(PHIAL_WERROR)
  add_compile_options(-Werror)
endif()

if(PHIAL_SANITIZE)
  add_compile_options(-O1 -fsanitize=${PHIAL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PHIAL_SANITIZE})
endif()
