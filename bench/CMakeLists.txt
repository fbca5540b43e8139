cotenant_library(cotenant_bench_support SOURCES contest.cpp support.cpp USES cotenant_launcher)

foreach(name client_cost footprint generator report_speed targets)
  add_executable(bench-${name} ${name}.cpp)
  target_link_libraries(bench-${name} PRIVATE cotenant_bench_support)
  add_dependencies(bench-${name} launcher)
  cotenant_optimise(1 bench-${name})
endforeach()
target_link_libraries(bench-client_cost PRIVATE cotenant::client)
target_compile_definitions(bench-generator PRIVATE
  COTENANT_TEST_SERVER="${PROJECT_SOURCE_DIR}/tests/programs/server.py")

if(cuda IN_LIST COTENANT_BACKENDS)
  add_executable(bare-loop bare_loop.cu)
  target_link_libraries(bare-loop PRIVATE cotenant_options)
endif()
