file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${COTENANT_KERNELS} PROPERTIES
  LANGUAGE CUDA SKIP_UNITY_BUILD_INCLUSION ON)
cotenant_library(cotenant_cuda
  SOURCES ${sources} ${COTENANT_GPU_SOURCES} ${COTENANT_KERNELS}
  USES cotenant_ipc CUDA::cudart_static ${CMAKE_DL_LIBS})
target_include_directories(cotenant_cuda PRIVATE .)
