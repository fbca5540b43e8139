# How a workload's folder is built. Folders are named from workloads/, or by their whole path.

# cotenant_workload_sources(PREFIX FOLDER...) sorts the folders' sources into four variables:
#   PREFIX_KERNELS  kernels.cpp, which each back end compiles with its own compiler
#   PREFIX_RUNS     run.cpp and run/, which workers link
#   PREFIX_DRIVERS  driver.cpp and driver/, which a supervisor of users' programs links
#   PREFIX_SPECS    the rest, which the launcher links too
function(cotenant_workload_sources prefix)
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/workloads")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.cpp")
    foreach(source IN LISTS sources)
      if(source STREQUAL "kernels.cpp")
        list(APPEND kernels "${folder}/${source}")
      elseif(source MATCHES "^run[./]")
        list(APPEND runs "${folder}/${source}")
      elseif(source MATCHES "^driver[./]")
        list(APPEND drivers "${folder}/${source}")
      else()
        list(APPEND specs "${folder}/${source}")
      endif()
    endforeach()
  endforeach()
  set(${prefix}_KERNELS ${kernels} PARENT_SCOPE)
  set(${prefix}_RUNS ${runs} PARENT_SCOPE)
  set(${prefix}_DRIVERS ${drivers} PARENT_SCOPE)
  set(${prefix}_SPECS ${specs} PARENT_SCOPE)
endfunction()

# cotenant_workload_lists(PREFIX FOLDER...) writes the two sources that list these workloads, and
# names them in PREFIX_SPECS and PREFIX_RUNS. A folder's name is its workload's, and with _ for -
# it is the namespace of its make_spec and make_run.
function(cotenant_workload_lists prefix)
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/workloads")
    cmake_path(GET folder FILENAME name)
    string(MAKE_C_IDENTIFIER "${name}" space)
    string(APPEND spec_declarations
      "namespace ${space} { std::unique_ptr<workload_spec> make_spec(); }\n")
    string(APPEND spec_entries "  specs.push_back(${space}::make_spec());\n")
    if(EXISTS "${folder}/run.cpp")
      string(APPEND run_declarations
        "namespace ${space} { std::unique_ptr<workload_run> make_run(const run_site&); }\n")
      string(APPEND run_entries
        "  if (site.settings.workload == \"${name}\") { return ${space}::make_run(site); }\n")
    endif()
  endforeach()
  foreach(half spec run)
    set(list "${CMAKE_CURRENT_BINARY_DIR}/${half}_list.cpp")
    configure_file("${PROJECT_SOURCE_DIR}/workloads/${half}_list.cpp.in" "${list}" @ONLY)
    # An object file of its own, so that a program can link another list in its place.
    set_source_files_properties("${list}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    string(TOUPPER "${half}s" suffix)
    set(${prefix}_${suffix} "${list}" PARENT_SCOPE)
  endforeach()
endfunction()
