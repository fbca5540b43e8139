# Only the C functions are exported, so the library cannot clash with a program's own dependencies.
add_library(cotenant_client SHARED c_interface.cpp session.cpp)
add_library(cotenant::client ALIAS cotenant_client)
target_link_libraries(cotenant_client PRIVATE cotenant_ipc)
target_include_directories(cotenant_client PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_options(cotenant_client PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(cotenant_client PROPERTIES OUTPUT_NAME cotenant EXPORT_NAME client SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# The module finds the library two folders above itself, here and once installed.
foreach(file __init__.py py.typed)
  configure_file(python/cotenant/${file} "${PROJECT_BINARY_DIR}/lib/python/cotenant/${file}" COPYONLY)
endforeach()
if(cuda IN_LIST COTENANT_BACKENDS)
  add_subdirectory(observer)
endif()
