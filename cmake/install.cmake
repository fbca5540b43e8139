# The tree is relocatable: the launcher and the Python module find the rest relative to themselves,
# which is why its folders have fixed names.
include(CMakePackageConfigHelpers)

list(TRANSFORM COTENANT_BACKENDS PREPEND cotenant-worker- OUTPUT_VARIABLE workers)
if(hip IN_LIST COTENANT_BACKENDS)
  set_target_properties(cotenant-worker-hip PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# cotenant_install_link(PATH TARGET): a symbolic link under the prefix.
function(cotenant_install_link path target)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links/${folder}")
  file(CREATE_LINK "${target}" "${PROJECT_BINARY_DIR}/links/${path}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/links/${path}" DESTINATION "${folder}")
endfunction()

install(TARGETS launcher DESTINATION bin)
cotenant_install_link(bin/cotenant launcher)
cotenant_install_link(share/man/man1/cotenant.1 launcher.1)
cotenant_install_link(share/bash-completion/completions/cotenant launcher)
install(TARGETS ${workers} ${COTENANT_SUPERVISORS} DESTINATION libexec/cotenant)
install(DIRECTORY studies DESTINATION share/cotenant)
install(DIRECTORY docs examples DESTINATION share/doc/cotenant PATTERN __pycache__ EXCLUDE)
install(FILES README.md LICENSE cmake/copyright DESTINATION share/doc/cotenant)
install(FILES "${PROJECT_BINARY_DIR}/launcher.1" DESTINATION share/man/man1)
install(FILES "${PROJECT_BINARY_DIR}/launcher.bash" DESTINATION share/bash-completion/completions
  RENAME launcher)

install(TARGETS cotenant_client EXPORT cotenant DESTINATION lib)
install(FILES client/include/cotenant.h DESTINATION include)
install(DIRECTORY client/python/cotenant DESTINATION lib/python PATTERN __pycache__ EXCLUDE)
cotenant_install_link(lib/python3/dist-packages/cotenant ../../python/cotenant) # where Debian's Python looks
install(EXPORT cotenant NAMESPACE cotenant:: FILE cotenant-config.cmake
  DESTINATION lib/cmake/cotenant)
write_basic_package_version_file(cotenant-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/cotenant-config-version.cmake" DESTINATION lib/cmake/cotenant)
