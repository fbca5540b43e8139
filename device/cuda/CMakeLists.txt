# What the observer needs too, which must not bring a CUDA runtime into a user's program.
cotenant_library(cotenant_cuda_driver SOURCES driver/driver.cpp driver/green_context.cpp
  USES cotenant_ipc)
target_include_directories(cotenant_cuda_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${COTENANT_KERNELS} PROPERTIES LANGUAGE CUDA SKIP_UNITY_BUILD_INCLUSION ON)
cotenant_library(cotenant_cuda SOURCES ${sources} ${COTENANT_GPU_SOURCES} ${COTENANT_KERNELS}
  USES cotenant_cuda_driver CUDA::cudart_static)
target_include_directories(cotenant_cuda PRIVATE .)
