# Finds the GPU toolkits, and lists the back ends that will be built in COTENANT_BACKENDS.
set(COTENANT_HIP_PLATFORM amd CACHE STRING "amd, or nvidia to test the HIP back end on such a card")
set(COTENANT_BACKENDS host)

function(cotenant_missing_part part reason)
  if(COTENANT_REQUIRE_BACKENDS)
    message(FATAL_ERROR "${part} cannot be built: ${reason}")
  endif()
  message(STATUS "${part} will not be built: ${reason}")
endfunction()

# cotenant_cause_in(CAUSE OUTPUT): the first line of a failed tool's output that says why it failed.
function(cotenant_cause_in cause output)
  string(REGEX MATCH "[^\n]*(error[: ]|fatal|undefined|cannot|not found)[^\n]*" line "${output}")
  if(NOT line)
    set(line "it failed without saying why")
  endif()
  set(${cause} "${line}" PARENT_SCOPE)
endfunction()

# cotenant_try_tool(PROBLEM COMMAND...): PROBLEM is empty if the command succeeds.
function(cotenant_try_tool problem)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/CMakeFiles"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(cause "")
  if(NOT status EQUAL 0)
    cotenant_cause_in(cause "${output}")
  endif()
  set(${problem} "${cause}" PARENT_SCOPE)
endfunction()

if(COTENANT_CUDA OR COTENANT_HIP_PLATFORM STREQUAL "nvidia")
  include(cmake/cuda_toolkit.cmake)
endif()
if(COTENANT_HIP)
  include(cmake/rocm_toolkit.cmake)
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
