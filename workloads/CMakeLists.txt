# The one list of workloads. The first is the default.
set(COTENANT_WORKLOADS
  add
  matmul
  all-reduce
  stages
  split-matmul
  program
  job
  background
  server
  CACHE INTERNAL "")

cotenant_workload_sources(own ${COTENANT_WORKLOADS} sliced group products command)
cotenant_workload_lists(lists ${COTENANT_WORKLOADS})
file(GLOB shared CONFIGURE_DEPENDS *.cpp)

# A library of its own, so that the workers do not link RE2.
list(FILTER own_SPECS EXCLUDE REGEX "/command/(output_pattern|score_reader).cpp$")
cotenant_library(cotenant_output_pattern SOURCES command/output_pattern.cpp command/score_reader.cpp
  USES cotenant_workloads cotenant_re2)

cotenant_library(cotenant_workloads SOURCES ${shared} ${own_SPECS} ${lists_SPECS}
  USES cotenant_ipc)
cotenant_library(cotenant_workload_runs SOURCES ${own_RUNS} ${lists_RUNS} USES cotenant_workloads)
cotenant_optimise(1 cotenant_workloads cotenant_output_pattern)
# The CPU's share of a query is measured, and GCC vectorises little below -O3.
list(FILTER own_RUNS INCLUDE REGEX "/cpu_kernel.cpp$")
set_source_files_properties(${own_RUNS} PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast" SKIP_UNITY_BUILD_INCLUSION ON)
set(COTENANT_WORKLOAD_KERNELS ${own_KERNELS} PARENT_SCOPE)

# What a driver needs beyond the supervisor. Without it, the workload's supervisor is not built.
set(COTENANT_server_DRIVER_USES CURL::libcurl PARENT_SCOPE)
