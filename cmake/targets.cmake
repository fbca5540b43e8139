# What every target of ours shares. Programs find their helpers in libexec/ beside them.
set(COTENANT_LIBEXEC "${PROJECT_BINARY_DIR}/libexec")

find_program(COTENANT_CCACHE ccache)
foreach(language CXX CUDA)
  if(COTENANT_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER "${COTENANT_CCACHE}")
  endif()
endforeach()

add_library(cotenant_options INTERFACE)
target_include_directories(cotenant_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_link_libraries(cotenant_options INTERFACE
  Threads::Threads Boost::headers fmt::fmt-header-only nlohmann_json::nlohmann_json)

# Designated initialisers leave members to their defaults on purpose.
set(cotenant_warnings -Wall -Wextra -Wpedantic -Wconversion -Wnon-virtual-dtor
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # -Wrestrict raises false alarms inside std::string (GCC bug 105329).
  list(APPEND cotenant_warnings -Wshadow=local -Wno-restrict)
endif()
if(COTENANT_WERROR)
  list(APPEND cotenant_warnings -Werror)
  target_compile_options(cotenant_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Wall,-Werror>")
endif()
target_compile_options(cotenant_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cotenant_warnings}>")

# A unity build makes few, large object files. This lets a small program keep only what it calls.
target_compile_options(cotenant_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections>")

if(COTENANT_SANITIZE)
  target_compile_options(cotenant_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${COTENANT_SANITIZE};-fno-sanitize-recover=all>")
  target_link_options(cotenant_options INTERFACE "-fsanitize=${COTENANT_SANITIZE}")
endif()

# cotenant_optimise(LEVEL TARGET...) is for code outside the measured loop. Optimising it less saves
# more time in building than it costs in running.
function(cotenant_optimise level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O${level}>")
  endforeach()
endfunction()

# cotenant_library(name SOURCES ... USES ...)
function(cotenant_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC cotenant_options ${arg_USES})
endfunction()
