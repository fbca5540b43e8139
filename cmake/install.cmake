# The tree is relocatable: the launcher and the Python module find the rest relative to themselves,
# which is why its folders have fixed names.
include(CMakePackageConfigHelpers)

list(TRANSFORM COTENANT_BACKENDS PREPEND cotenant-worker- OUTPUT_VARIABLE workers)
if(hip IN_LIST COTENANT_BACKENDS)
  set_target_properties(cotenant-worker-hip PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS launcher DESTINATION bin)
install(TARGETS ${workers} ${COTENANT_SUPERVISORS} DESTINATION libexec/cotenant)
install(DIRECTORY studies DESTINATION share/cotenant)
install(DIRECTORY docs examples DESTINATION share/doc/cotenant PATTERN __pycache__ EXCLUDE)
install(FILES README.md LICENSE DESTINATION share/doc/cotenant)
install(FILES "${PROJECT_BINARY_DIR}/launcher.1" DESTINATION share/man/man1)
install(FILES "${PROJECT_BINARY_DIR}/launcher.bash" DESTINATION share/bash-completion/completions
  RENAME launcher)

install(TARGETS cotenant_client EXPORT cotenant DESTINATION lib)
install(FILES client/include/cotenant.h DESTINATION include)
install(DIRECTORY client/python DESTINATION lib PATTERN __pycache__ EXCLUDE)
install(EXPORT cotenant NAMESPACE cotenant:: FILE cotenant-config.cmake
  DESTINATION lib/cmake/cotenant)
write_basic_package_version_file(cotenant-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/cotenant-config-version.cmake" DESTINATION lib/cmake/cotenant)
