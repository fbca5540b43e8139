find_package(Catch2 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
cotenant_library(cotenant_test_support SOURCES ${sources} USES cotenant_launcher Catch2::Catch2)
# The fuzzers have a main function of their own, so they cannot link what calls Catch2.
set_source_files_properties(support/workspace.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(cotenant_test_support PUBLIC
  COTENANT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" COTENANT_BUILD_DIR="${PROJECT_BINARY_DIR}"
  COTENANT_COMPILER="${CMAKE_CXX_COMPILER}")
if(COTENANT_SANITIZE)
  target_compile_definitions(cotenant_test_support PUBLIC COTENANT_SANITIZED)
endif()

# A worker whose device goes wrong on request, and which can pose as CUDA.
add_executable(cotenant-faulty-worker faulty/worker_main.cpp)
target_link_libraries(cotenant-faulty-worker PRIVATE cotenant_on_host)

cotenant_library(cotenant_fuzz_targets
  SOURCES fuzz/targets.cpp ../workloads/server/driver/token_stream.cpp USES cotenant_test_support)
if(COTENANT_SANITIZE MATCHES fuzzer)
  add_custom_target(fuzzers)
  file(GLOB targets RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds" fuzz/seeds/*)
  foreach(target IN LISTS targets)
    add_executable(fuzz-${target} fuzz/entry.cpp)
    target_compile_definitions(fuzz-${target} PRIVATE COTENANT_FUZZ_TARGET=fuzz_${target})
    target_link_libraries(fuzz-${target} PRIVATE cotenant_fuzz_targets -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${target})
  endforeach()
else() # so that the compiler and the linter still see it
  add_library(cotenant_fuzz_entry OBJECT fuzz/entry.cpp)
  target_compile_definitions(cotenant_fuzz_entry PRIVATE COTENANT_FUZZ_TARGET=fuzz_settings)
  target_link_libraries(cotenant_fuzz_entry PRIVATE cotenant_options)
endif()

# cotenant_test(NAME [NEEDS need] COMMAND ...): see needs/run-if-met for what a test can need.
function(cotenant_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NEEDS COMMAND)
  if(arg_NEEDS)
    list(PREPEND arg_COMMAND
      "${CMAKE_CURRENT_SOURCE_DIR}/needs/run-if-met" ${arg_NEEDS} $<TARGET_FILE:launcher>)
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "No tests ran"
    SKIP_RETURN_CODE 77)
endfunction()

# cotenant_tests(PROGRAM GLOB...): a program, and a CTest test for each of its files. A file in
# needs/TOOL/ is skipped where that tool is missing.
function(cotenant_tests program)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  if(COTENANT_SANITIZE) # Python, and programs built without the sanitizer, cannot load the client
    list(FILTER sources EXCLUDE REGEX "needs/(python3|observer|prometheus|dpkg-deb)/|(install|client)_test")
    list(FILTER sources EXCLUDE REGEX "simulation_test") # minutes of plain arithmetic
  endif()
  add_executable(${program} ${sources})
  cotenant_optimise(0 ${program})
  target_link_libraries(${program} PRIVATE Catch2::Catch2WithMain)
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test.cpp$" "" name "${name}")
    set(need "")
    if(name MATCHES "^needs/([^/]+)/")
      set(need NEEDS ${CMAKE_MATCH_1})
    endif()
    cotenant_test(${name} ${need}
      COMMAND $<TARGET_FILE:${program}> --filenames-as-tags "[#${stem}]")
  endforeach()
endfunction()

# These two are apart, so that ThreadSanitizer's build can stop at the code that each needs.
cotenant_tests(cotenant-ipc-tests ipc/*.cpp)
target_link_libraries(cotenant-ipc-tests PRIVATE cotenant_ipc)
cotenant_tests(cotenant-thread-tests threads/*.cpp)
target_link_libraries(cotenant-thread-tests PRIVATE cotenant_test_support)
add_dependencies(cotenant-thread-tests launcher)

cotenant_tests(cotenant-tests
  model/*.cpp workloads/*.cpp analysis/*.cpp launcher/*.cpp end_to_end/*.cpp unmodified/*.cpp
  needs/*/*.cpp prediction/*_test.cpp fuzz/*_test.cpp)
target_link_libraries(cotenant-tests PRIVATE
  cotenant_fuzz_targets cotenant_measured_mixes cotenant_on_host)
add_subdirectory(workloads)
if(TARGET cotenant_observer AND COTENANT_NVML_INCLUDE_DIR)
  add_subdirectory(stand_ins)
endif()
add_dependencies(cotenant-tests launcher cotenant-faulty-worker toy-launcher toy-worker)

# Apart, because the benchmark of prediction prints the same errors.
cotenant_library(cotenant_measured_mixes SOURCES prediction/measured_mixes.cpp USES cotenant_launcher)
target_compile_definitions(cotenant_measured_mixes PUBLIC COTENANT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
cotenant_optimise(0 cotenant_measured_mixes)

# Apart, because the load generator is in no library and needs libcurl.
if(CURL_FOUND)
  cotenant_library(cotenant_simulation
    SOURCES simulation/queue_model.cpp simulation/verdict_rates.cpp
      ../workloads/server/driver/request_tally.cpp
      ../workloads/server/driver/llm_requests.cpp
    USES cotenant_test_support CURL::libcurl)
  cotenant_tests(cotenant-server-tests server/*.cpp simulation/*_test.cpp)
  target_link_libraries(cotenant-server-tests PRIVATE cotenant_simulation cotenant_fuzz_targets)
  add_executable(verdict-rates simulation/table/main.cpp)
  target_link_libraries(verdict-rates PRIVATE cotenant_simulation)
endif()

cotenant_test(golden NEEDS perl
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/golden" check $<TARGET_FILE:launcher>)

if(NOT COTENANT_SANITIZE)
  set(manual python3 "${CMAKE_CURRENT_SOURCE_DIR}/manual.py")
  cotenant_test(manual/links NEEDS python3 COMMAND ${manual} links)
  set(pages README docs/first-study docs/replicas docs/reports)
  if(CURL_FOUND)
    list(APPEND pages docs/first-fleet)
  endif()
  foreach(page IN LISTS pages) # With a GPU, the examples would need PyTorch.
    cmake_path(GET page FILENAME name)
    cotenant_test(manual/${name} NEEDS python3-without-gpu
      COMMAND ${manual} run $<TARGET_FILE:launcher> "${PROJECT_SOURCE_DIR}/${page}.md")
  endforeach()
endif()

if(hip IN_LIST COTENANT_BACKENDS AND COTENANT_HIP_PLATFORM STREQUAL "amd")
  cotenant_test(amd-ring-waits NEEDS clang++-19 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/toolchains/amd-ring-waits"
    "${PROJECT_SOURCE_DIR}" "${COTENANT_HIP_INCLUDE_DIR}")
  cotenant_test(amd-own-cards COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/toolchains/amd-own-cards"
    "${CMAKE_COMMAND}" "${PROJECT_SOURCE_DIR}")
endif()
if(NOT COTENANT_SANITIZE)
  cotenant_test(unusable-nvcc COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/toolchains/unusable-nvcc"
    "${CMAKE_COMMAND}" "${PROJECT_SOURCE_DIR}")
endif()

# The same suite against every back end; skipped where that has no device.
file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(cotenant_conformance OBJECT ${sources})
target_link_libraries(cotenant_conformance PRIVATE cotenant_test_support)
cotenant_optimise(0 cotenant_conformance cotenant_test_support cotenant_fuzz_targets)
add_dependencies(cotenant-tests selftests)
foreach(backend IN LISTS COTENANT_BACKENDS)
  add_executable(cotenant-conformance-${backend})
  target_link_libraries(cotenant-conformance-${backend} PRIVATE
    cotenant_conformance cotenant_test_support cotenant_on_${backend} Catch2::Catch2WithMain)
  # `launcher selftest` runs it.
  target_link_options(cotenant-conformance-${backend} PRIVATE LINKER:--gc-sections)
  set_target_properties(cotenant-conformance-${backend} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${COTENANT_LIBEXEC}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cotenant-conformance-${backend} DESTINATION libexec/cotenant OPTIONAL)
  add_dependencies(selftests cotenant-conformance-${backend})
  set(suite $<TARGET_FILE:cotenant-conformance-${backend}>)
  cotenant_test(conformance/${backend} NEEDS ${backend}-device COMMAND ${suite} "~[masks]~[blas]")
  cotenant_test(conformance/${backend}-blas NEEDS ${backend}-blas COMMAND ${suite} "[blas]")
  cotenant_test(conformance/${backend}-masks NEEDS ${backend}-masks COMMAND ${suite} "[masks]")
  # The host has a queue for each CPU, and the suite needs two.
  set_tests_properties(conformance/${backend} PROPERTIES ENVIRONMENT COTENANT_HOST_QUEUES=2)
endforeach()
