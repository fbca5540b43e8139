# The one list of workloads. The first is the default.
set(COTENANT_WORKLOADS
  add
  matmul
  program
  CACHE INTERNAL "")

cotenant_workload_sources(own ${COTENANT_WORKLOADS} sliced command)
cotenant_workload_lists(lists ${COTENANT_WORKLOADS})
file(GLOB shared CONFIGURE_DEPENDS *.cpp)

cotenant_library(cotenant_workloads SOURCES ${shared} ${own_SPECS} ${lists_SPECS}
  USES cotenant_model)
cotenant_library(cotenant_workload_runs SOURCES ${own_RUNS} ${lists_RUNS} USES cotenant_workloads)
cotenant_optimise(1 cotenant_workloads)
set(COTENANT_WORKLOAD_KERNELS ${own_KERNELS} PARENT_SCOPE)
