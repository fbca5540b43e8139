file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${COTENANT_KERNELS} PROPERTIES
  LANGUAGE CUDA SKIP_UNITY_BUILD_INCLUSION ON)
cotenant_library(cotenant_cuda
  SOURCES ${sources} ${COTENANT_GPU_SOURCES} ${COTENANT_KERNELS}
  USES cotenant_ipc CUDA::cudart_static ${CMAKE_DL_LIBS})
target_include_directories(cotenant_cuda PRIVATE .)

# CUPTI is loaded at run time, and only for --trace.
find_path(COTENANT_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
if(COTENANT_CUPTI_INCLUDE_DIR AND CUDA_cupti_LIBRARY)
  target_include_directories(cotenant_cuda SYSTEM PRIVATE "${COTENANT_CUPTI_INCLUDE_DIR}")
  target_compile_definitions(cotenant_cuda PRIVATE COTENANT_CUPTI_LIBRARY="${CUDA_cupti_LIBRARY}")
endif()
