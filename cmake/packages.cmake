# `cpack` in a build folder makes a .deb and a .tar.gz.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The cotenant project")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION
  "Measures what happens when several processes share one GPU, and says why.")
set(CPACK_PACKAGE_FILE_NAME "cotenant-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4, libprometheus-cpp-pull1.0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnuplot-nox, libopenblas0, python3")

# Not from dpkg-shlibdeps, which would make every user install ROCm: a worker whose runtime is missing
# only makes its own back end unavailable.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9]+\\.[0-9]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  string(REGEX MATCH "^[0-9]+" gcc "${CMAKE_CXX_COMPILER_VERSION}")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS " (>= ${gcc})")
endif()

set(CPACK_SOURCE_GENERATOR "") # a clone is the source package
include(CPack)
