cotenant_library(cotenant_bench_support SOURCES contest.cpp support.cpp USES cotenant_launcher)

foreach(name client_cost cooperation footprint generator placement prediction report_speed targets)
  add_executable(bench-${name} ${name}.cpp)
  target_link_libraries(bench-${name} PRIVATE cotenant_bench_support)
  add_dependencies(bench-${name} launcher)
  cotenant_optimise(1 bench-${name})
endforeach()
target_link_libraries(bench-prediction PRIVATE cotenant_measured_mixes)
target_link_libraries(bench-placement PRIVATE cotenant_measured_mixes)
target_link_libraries(bench-client_cost PRIVATE cotenant::client)
target_compile_definitions(bench-generator PRIVATE
  COTENANT_TEST_SERVER="${PROJECT_SOURCE_DIR}/tests/programs/server.py")

target_compile_definitions(bench-cooperation PRIVATE
  COTENANT_GLOO_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/gloo_all_reduce.py")

# Toolkits may come without cuBLAS, or without the stub of the driver.
if(TARGET CUDA::cublas)
  add_executable(bare-blas bare_blas.cu)
  target_link_libraries(bare-blas PRIVATE cotenant_options CUDA::cublas)
endif()
if(TARGET CUDA::cuda_driver)
  add_executable(bare-all-reduce bare_all_reduce.cu)
  target_link_libraries(bare-all-reduce PRIVATE cotenant_options CUDA::cuda_driver)
endif()
if(cuda IN_LIST COTENANT_BACKENDS)
  add_executable(bare-loop bare_loop.cu)
  target_link_libraries(bare-loop PRIVATE cotenant_options)
endif()
