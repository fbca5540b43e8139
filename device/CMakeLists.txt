cotenant_library(cotenant_device SOURCES buffer.cpp timeline_context.cpp USES cotenant_ipc)

# Each back end compiles the kernels with its own compiler, into a library cotenant_NAME.
set(COTENANT_KERNELS "${CMAKE_CURRENT_SOURCE_DIR}/instruments.cpp" ${COTENANT_WORKLOAD_KERNELS})
file(GLOB COTENANT_GPU_SOURCES CONFIGURE_DEPENDS gpu/*.cpp)
foreach(backend IN LISTS COTENANT_BACKENDS)
  add_subdirectory(${backend})
  target_link_libraries(cotenant_${backend} PUBLIC cotenant_device)
endforeach()
