file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
cotenant_library(cotenant_worker SOURCES ${sources} USES cotenant_workload_runs cotenant_ipc)

add_library(cotenant_worker_main OBJECT main.cpp)
target_link_libraries(cotenant_worker_main PRIVATE cotenant_options)

foreach(backend IN LISTS COTENANT_BACKENDS)
  # The shared code calls into a back end, which is chosen when a program is linked.
  add_library(cotenant_on_${backend} INTERFACE)
  target_link_libraries(cotenant_on_${backend} INTERFACE
    "$<LINK_GROUP:RESCAN,cotenant_worker,cotenant_workload_runs,cotenant_${backend}>")
  add_executable(cotenant-worker-${backend})
  target_link_libraries(cotenant-worker-${backend} PRIVATE
    cotenant_worker_main cotenant_on_${backend})
  set_target_properties(cotenant-worker-${backend} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${COTENANT_LIBEXEC}")
endforeach()
