include(generated.cmake)

# All that the supervisors need, so that they stay small.
file(GLOB system_sources CONFIGURE_DEPENDS system/*.cpp supervision/mps/control_program.cpp)
cotenant_library(cotenant_system SOURCES ${system_sources} USES cotenant_ipc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${system_sources})
list(FILTER sources EXCLUDE REGEX "/(main|manual_main|mps_supervisor|metrics_server|programs/[a-z_]+).cpp$")
cotenant_library(cotenant_launcher
  SOURCES ${sources} ${COTENANT_GENERATED_SOURCES}
  USES cotenant_system cotenant_analysis cotenant_output_pattern)
cotenant_optimise(1 cotenant_system cotenant_launcher)
target_link_libraries(cotenant_launcher PRIVATE CLI11::CLI11)
target_include_directories(cotenant_launcher SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
if(COTENANT_NVML_INCLUDE_DIR)
  target_include_directories(cotenant_launcher SYSTEM PRIVATE "${COTENANT_NVML_INCLUDE_DIR}")
endif()
set_source_files_properties(${COTENANT_GENERATED_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(cotenant_launcher_main OBJECT main.cpp)
target_link_libraries(cotenant_launcher_main PRIVATE cotenant_options)
add_executable(launcher)
target_link_libraries(launcher PRIVATE cotenant_launcher_main cotenant_launcher)
set_target_properties(launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_executable(cotenant-mps-supervisor supervision/mps/mps_supervisor.cpp)
target_link_libraries(cotenant-mps-supervisor PRIVATE cotenant_system)
set(supervisors cotenant-mps-supervisor)

# Each workload with a driver gets a supervisor of its own, so that only one has to load libcurl.
file(GLOB sources CONFIGURE_DEPENDS supervision/programs/*.cpp)
cotenant_workload_sources(shared command)
cotenant_library(cotenant_supervisor SOURCES ${sources} ${shared_DRIVERS}
  USES cotenant_system cotenant_output_pattern)
cotenant_optimise(1 cotenant_supervisor)
foreach(workload IN LISTS COTENANT_WORKLOADS)
  cotenant_workload_sources(own ${workload})
  set(library ${COTENANT_${workload}_DRIVER_USES})
  if(library AND NOT TARGET ${library})
    cotenant_missing_part("The workload ${workload}" "${library} was not found")
  elseif(own_DRIVERS)
    add_executable(cotenant-${workload}-supervisor ${own_DRIVERS})
    target_link_libraries(cotenant-${workload}-supervisor PRIVATE cotenant_supervisor ${library})
    list(APPEND supervisors cotenant-${workload}-supervisor)
  endif()
endforeach()
set(COTENANT_SUPERVISORS ${supervisors} PARENT_SCOPE)

foreach(helper IN LISTS supervisors)
  target_link_options(${helper} PRIVATE LINKER:--gc-sections)
  set_target_properties(${helper} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${COTENANT_LIBEXEC}")
endforeach()

if(PROMETHEUS_PULL_LIBRARY AND PROMETHEUS_INCLUDE_DIR)
  add_library(cotenant-metrics MODULE watch/server/metrics_server.cpp)
  target_link_libraries(cotenant-metrics PRIVATE
    cotenant_options "${PROMETHEUS_PULL_LIBRARY}" "${PROMETHEUS_CORE_LIBRARY}")
  target_include_directories(cotenant-metrics SYSTEM PRIVATE "${PROMETHEUS_INCLUDE_DIR}")
  set_target_properties(cotenant-metrics PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cotenant-metrics DESTINATION lib)
  add_dependencies(launcher cotenant-metrics)
else()
  cotenant_missing_part("The server of `watch --listen`" "prometheus-cpp was not found")
endif()

add_executable(cotenant-write-manual commands/cli/manual_main.cpp)
target_link_libraries(cotenant-write-manual PRIVATE cotenant_launcher)
set(manuals "${PROJECT_BINARY_DIR}/launcher.1" "${PROJECT_BINARY_DIR}/launcher.bash")
add_custom_command(OUTPUT ${manuals} COMMAND cotenant-write-manual ${manuals}
  DEPENDS cotenant-write-manual VERBATIM)
add_custom_target(manuals ALL DEPENDS ${manuals})

list(TRANSFORM COTENANT_BACKENDS PREPEND cotenant-worker- OUTPUT_VARIABLE workers)
add_dependencies(launcher ${workers} ${supervisors} cotenant_client manuals)
if(TARGET cotenant_observer)
  add_dependencies(launcher cotenant_observer)
endif()
