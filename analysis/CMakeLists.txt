# The simulator's speed is the speed of every prediction, so it is fully optimised.
file(GLOB simulator_sources CONFIGURE_DEPENDS simulation/*.cpp)
cotenant_library(cotenant_simulator SOURCES ${simulator_sources} USES cotenant_model)
cotenant_optimise(3 cotenant_simulator)
target_compile_options(cotenant_simulator PRIVATE
                       -fno-semantic-interposition -fno-math-errno -fno-trapping-math)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${simulator_sources})
cotenant_library(cotenant_analysis SOURCES ${sources} USES cotenant_workloads cotenant_simulator cotenant_ipc)
cotenant_optimise(1 cotenant_analysis)
