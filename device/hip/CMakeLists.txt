file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_hip SOURCES ${sources} ${COTENANT_GPU_SOURCES}
  USES cotenant_ipc ${CMAKE_DL_LIBS})
target_include_directories(cotenant_hip PRIVATE .)
target_include_directories(cotenant_hip SYSTEM PRIVATE "${COTENANT_HIP_INCLUDE_DIR}")

if(COTENANT_HIP_PLATFORM STREQUAL "nvidia")
  set_source_files_properties(${COTENANT_KERNELS} PROPERTIES
    LANGUAGE CUDA SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(cotenant_hip PRIVATE ${COTENANT_KERNELS} ../cuda/driver/driver.cpp)
  target_compile_definitions(cotenant_hip PRIVATE __HIP_PLATFORM_NVIDIA__)
  target_link_libraries(cotenant_hip PUBLIC CUDA::cudart_static)
  return()
endif()

target_compile_definitions(cotenant_hip PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(cotenant_hip PUBLIC "${COTENANT_HIP_LIBRARY}")

list(TRANSFORM COTENANT_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE offload_flags)

# CMake's own HIP language does not work with every distribution's layout; calling the compiler does.
foreach(kernel IN LISTS COTENANT_KERNELS)
  cmake_path(RELATIVE_PATH kernel BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER "${name}" name)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${COTENANT_HIPCC}" -x hip -std=c++20 -O3
      -fPIC -Wall $<$<BOOL:${COTENANT_WERROR}>:-Werror> -Wno-unused-command-line-argument
      ${offload_flags} -I "${PROJECT_SOURCE_DIR}"
      -MD -MF "${object}.d" -c "${kernel}" -o "${object}"
    DEPENDS "${kernel}" DEPFILE "${object}.d" COMMAND_EXPAND_LISTS VERBATIM
    COMMENT "Building HIP kernels ${name}")
  target_sources(cotenant_hip PRIVATE "${object}")
endforeach()
