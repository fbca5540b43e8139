# Puts the version, the ready studies and the exported script into the launcher, so that it needs no data files.
set(COTENANT_VERSION_TEXT "${PROJECT_VERSION}")
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS "${PROJECT_SOURCE_DIR}/.git")
  execute_process(COMMAND "${GIT_EXECUTABLE}" rev-parse --git-path logs/HEAD --short=10 HEAD
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE answers RESULT_VARIABLE failed
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failed)
    string(REPLACE "\n" ";" answers "${answers}")
    list(POP_FRONT answers head_log commit)
    string(APPEND COTENANT_VERSION_TEXT "+${commit}")
    cmake_path(ABSOLUTE_PATH head_log BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    if(EXISTS "${head_log}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${head_log}")
    endif()
  endif()
endif()
list(JOIN COTENANT_BACKENDS ", " COTENANT_BACKEND_LIST)

file(GLOB study_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/studies/*.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${study_files})
set(COTENANT_STUDIES "")
foreach(path IN LISTS study_files)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  string(APPEND COTENANT_STUDIES "{\"${name}\", R\"study(${text})study\"},\n")
endforeach()

set(supervisor "${CMAKE_CURRENT_SOURCE_DIR}/export/supervisor.bash")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${supervisor}")
file(READ "${supervisor}" COTENANT_SUPERVISOR)

configure_file(built_in.cpp.in built_in.cpp @ONLY)
set(COTENANT_GENERATED_SOURCES "${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp")
