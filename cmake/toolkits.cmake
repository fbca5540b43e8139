# Finds the GPU toolkits, and lists the back ends that will be built in COTENANT_BACKENDS.
set(COTENANT_HIP_PLATFORM amd CACHE STRING "amd, or nvidia to test the HIP back end on such a card")
set(COTENANT_BACKENDS host)

function(cotenant_missing_part part reason)
  if(COTENANT_REQUIRE_BACKENDS)
    message(FATAL_ERROR "${part} cannot be built: ${reason}")
  endif()
  message(STATUS "${part} will not be built: ${reason}")
endfunction()

if(COTENANT_CUDA OR COTENANT_HIP_PLATFORM STREQUAL "nvidia")
  find_program(COTENANT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin
    PATHS /usr/local/cuda /opt/cuda)
  if(COTENANT_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${COTENANT_NVCC}" CACHE FILEPATH "The CUDA compiler")
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    # Code for each generation since Turing, and PTX from which the driver compiles for later ones.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "CUDA architectures")
    endif()
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2) # which does not know that nvcc speaks C++20
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    find_package(CUDAToolkit 12 REQUIRED)
    if(COTENANT_CUDA)
      list(APPEND COTENANT_BACKENDS cuda)
    endif()
  else()
    cotenant_missing_part("The cuda back end" "nvcc was not found")
  endif()
endif()

if(COTENANT_HIP)
  set(rocm_places HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm)
  find_path(COTENANT_HIP_INCLUDE_DIR hip/hip_runtime_api.h ${rocm_places} PATH_SUFFIXES include)
  find_program(COTENANT_HIPCC hipcc ${rocm_places} PATH_SUFFIXES bin)
  find_library(COTENANT_HIP_LIBRARY amdhip64 ${rocm_places} PATH_SUFFIXES lib)
  if(COTENANT_HIP_PLATFORM STREQUAL "nvidia" AND COTENANT_HIP_INCLUDE_DIR AND CUDAToolkit_FOUND)
    list(APPEND COTENANT_BACKENDS hip)
  elseif(COTENANT_HIP_PLATFORM STREQUAL "amd" AND COTENANT_HIP_INCLUDE_DIR AND COTENANT_HIPCC
      AND COTENANT_HIP_LIBRARY)
    # A compiler with its own system root, such as conda's, may be unable to use the machine's ROCm.
    include(CheckCXXSourceCompiles)
    include(CMakePushCheckState)
    cmake_push_check_state(RESET)
    set(CMAKE_REQUIRED_DEFINITIONS -D__HIP_PLATFORM_AMD__)
    set(CMAKE_REQUIRED_INCLUDES "${COTENANT_HIP_INCLUDE_DIR}")
    set(CMAKE_REQUIRED_LIBRARIES "${COTENANT_HIP_LIBRARY}")
    check_cxx_source_compiles("#include <hip/hip_runtime_api.h>\nint main() { return hipInit(0); }"
      COTENANT_HIP_LINKS)
    cmake_pop_check_state()
    if(COTENANT_HIP_LINKS)
      list(APPEND COTENANT_BACKENDS hip)
    else()
      cotenant_missing_part("The hip back end" "${CMAKE_CXX_COMPILER} cannot build against the ROCm found")
    endif()
  else()
    cotenant_missing_part("The hip back end" "its compiler, headers or library were not found")
  endif()
endif()

# NVML is loaded at run time, so only its header is needed. Where the toolkit lacks that, the
# scripts put conda-forge's into the cache folder.
find_path(COTENANT_NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
  PATHS "$ENV{CONDA_PREFIX}" "$ENV{XDG_CACHE_HOME}/cotenant/nvml" "$ENV{HOME}/.cache/cotenant/nvml"
  PATH_SUFFIXES targets/x86_64-linux/include targets/sbsa-linux/include)
if(cuda IN_LIST COTENANT_BACKENDS AND NOT COTENANT_NVML_INCLUDE_DIR)
  cotenant_missing_part("The sensor for NVIDIA's GPUs" "nvml.h was not found (conda-forge: cuda-nvml-dev)")
endif()

message(STATUS "Back ends: ${COTENANT_BACKENDS}")
