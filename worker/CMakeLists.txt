file(GLOB sources CONFIGURE_DEPENDS *.cpp probes/*.cpp ../workloads/sliced/run/*.cpp
  ../device/buffer.cpp ../device/tracing_context.cpp)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
cotenant_library(cotenant_worker SOURCES ${sources} USES cotenant_ipc)

add_library(cotenant_worker_main OBJECT main.cpp)
target_link_libraries(cotenant_worker_main PRIVATE cotenant_options)

# Each back end compiles the kernels with its own compiler, into a library cotenant_NAME.
file(GLOB COTENANT_KERNELS CONFIGURE_DEPENDS ../device/instruments.cpp ../workloads/*/run.cpp)
file(GLOB COTENANT_GPU_SOURCES CONFIGURE_DEPENDS ../device/gpu/*.cpp)

foreach(backend IN LISTS COTENANT_BACKENDS)
  add_subdirectory(../device/${backend} ${backend})
  # The shared code and a back end call each other.
  add_library(cotenant_on_${backend} INTERFACE)
  target_link_libraries(cotenant_on_${backend} INTERFACE cotenant_ipc
    "$<LINK_GROUP:RESCAN,cotenant_worker,cotenant_${backend}>")
  add_executable(cotenant-worker-${backend})
  target_link_libraries(cotenant-worker-${backend} PRIVATE
    cotenant_worker_main cotenant_on_${backend})
  set_target_properties(cotenant-worker-${backend} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${COTENANT_LIBEXEC}")
endforeach()
