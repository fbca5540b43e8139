find_package(Catch2 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
cotenant_library(cotenant_test_support SOURCES ${sources} USES cotenant_launcher Catch2::Catch2)
target_compile_definitions(cotenant_test_support PUBLIC
  COTENANT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" COTENANT_BUILD_DIR="${PROJECT_BINARY_DIR}")

# A worker whose device goes wrong on request, and which can pose as CUDA.
add_executable(cotenant-faulty-worker faulty/worker_main.cpp)
target_link_libraries(cotenant-faulty-worker PRIVATE cotenant_on_host)

file(GLOB sources CONFIGURE_DEPENDS
  model/*.cpp ipc/*.cpp worker/*.cpp analysis/*.cpp launcher/*.cpp end_to_end/*.cpp)
if(COTENANT_SANITIZE) # Python, and programs built without the sanitizer, cannot load the client
  list(FILTER sources EXCLUDE REGEX programs_test)
endif()
add_executable(cotenant-tests ${sources})
target_link_libraries(cotenant-tests PRIVATE
  cotenant_test_support cotenant_on_host Catch2::Catch2WithMain)
add_dependencies(cotenant-tests launcher cotenant-faulty-worker)

# One CTest test for each file. A test that needs a missing tool says "skipped:".
foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
  cmake_path(GET source STEM stem)
  string(REGEX REPLACE "_test.cpp$" "" name "${name}")
  add_test(NAME ${name} COMMAND cotenant-tests --filenames-as-tags "[#${stem}]")
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "No tests ran"
    SKIP_RETURN_CODE 77)
endforeach()

# The same suite against every back end; skipped where that has no device.
file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(cotenant_conformance OBJECT ${sources})
target_link_libraries(cotenant_conformance PRIVATE cotenant_test_support)
foreach(backend IN LISTS COTENANT_BACKENDS)
  add_executable(cotenant-conformance-${backend})
  target_link_libraries(cotenant-conformance-${backend} PRIVATE
    cotenant_conformance cotenant_test_support cotenant_on_${backend} Catch2::Catch2WithMain)
  add_test(NAME conformance/${backend} COMMAND cotenant-conformance-${backend})
  set_tests_properties(conformance/${backend} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
