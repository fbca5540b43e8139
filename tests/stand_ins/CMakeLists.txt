# One library that stands in for NVIDIA's driver, CUPTI and NVML, under each of their names.
add_library(cotenant_stand_ins MODULE cupti.cpp driver.cpp nvml.cpp)
target_link_libraries(cotenant_stand_ins PRIVATE cotenant_options ${CMAKE_DL_LIBS})
target_include_directories(cotenant_stand_ins SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} "${COTENANT_CUPTI_INCLUDE_DIR}" "${COTENANT_NVML_INCLUDE_DIR}")
cotenant_optimise(0 cotenant_stand_ins)
foreach(name libcuda.so.1 libcupti.so.13 libnvidia-ml.so.1)
  file(CREATE_LINK libcotenant_stand_ins.so "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
endforeach()
add_dependencies(cotenant-tests cotenant_stand_ins)
