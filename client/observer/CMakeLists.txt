# The library that the CUDA driver injects into workers. It finds CUPTI and the driver at run time.
find_path(COTENANT_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
if(NOT COTENANT_CUPTI_INCLUDE_DIR OR NOT CUDA_cupti_LIBRARY)
  cotenant_missing_part("The observer" "CUPTI was not found")
  return()
endif()

add_library(cotenant_observer MODULE
  confinement.cpp cupti.cpp deployed.cpp description.cpp injection.cpp recorder.cpp)
target_link_libraries(cotenant_observer PRIVATE cotenant_cuda_driver)
target_include_directories(cotenant_observer SYSTEM PRIVATE "${COTENANT_CUPTI_INCLUDE_DIR}")
target_compile_definitions(cotenant_observer PRIVATE COTENANT_CUPTI_LIBRARY="${CUDA_cupti_LIBRARY}")
target_link_options(cotenant_observer PRIVATE LINKER:--gc-sections
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(cotenant_observer PROPERTIES
  OUTPUT_NAME cotenant-observer LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
install(TARGETS cotenant_observer DESTINATION lib)
