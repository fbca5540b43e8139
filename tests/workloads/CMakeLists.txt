# A launcher and a host worker that know one workload more. They stand in build/tests/toy/.
set(workloads ${COTENANT_WORKLOADS} "${CMAKE_CURRENT_SOURCE_DIR}/toy")

cotenant_workload_sources(toy "${CMAKE_CURRENT_SOURCE_DIR}/toy")
cotenant_workload_lists(lists ${workloads})
add_library(cotenant_toy_specs OBJECT ${toy_SPECS} ${lists_SPECS})
target_link_libraries(cotenant_toy_specs PRIVATE cotenant_options)

add_executable(toy-launcher)
target_link_libraries(toy-launcher PRIVATE cotenant_launcher_main cotenant_toy_specs cotenant_launcher)
add_executable(toy-worker ${toy_RUNS} ${toy_KERNELS} ${lists_RUNS})
target_link_libraries(toy-worker PRIVATE cotenant_worker_main cotenant_toy_specs cotenant_on_host)

set_target_properties(toy-launcher PROPERTIES OUTPUT_NAME launcher
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/toy")
set_target_properties(toy-worker PROPERTIES OUTPUT_NAME cotenant-worker-host
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/toy/libexec")
