file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_analysis SOURCES ${sources} USES cotenant_workloads)
cotenant_optimise(1 cotenant_analysis)
