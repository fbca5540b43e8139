find_package(Threads REQUIRED)
find_package(Iconv REQUIRED) # part of the C library, except in a conda environment

# These are used header-only, so the programs need only the C++ runtime.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
if(COTENANT_CLIENT_ONLY) # the client library needs no more
  return()
endif()
find_package(CLI11 2.1 CONFIG REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

# RE2 is linked statically where there is an archive, so that packages run on machines without it.
# pkg-config names the parts of Abseil that its later releases need.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)
find_library(RE2_ARCHIVE libre2.a PATHS "${RE2_LIBDIR}" NO_DEFAULT_PATH)
if(RE2_ARCHIVE)
  list(TRANSFORM RE2_LINK_LIBRARIES REPLACE ".*/libre2\\.so$" "${RE2_ARCHIVE}")
endif()
add_library(cotenant_re2 INTERFACE)
target_include_directories(cotenant_re2 SYSTEM INTERFACE ${RE2_INCLUDE_DIRS})
target_link_libraries(cotenant_re2 INTERFACE ${RE2_LINK_LIBRARIES})

find_package(CURL 7.80) # only workload server needs it

# Only `watch --listen` needs these. Their own CMake file asks for packages that they do not bring.
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core)
find_library(PROMETHEUS_PULL_LIBRARY prometheus-cpp-pull)
find_path(PROMETHEUS_INCLUDE_DIR prometheus/exposer.h)
