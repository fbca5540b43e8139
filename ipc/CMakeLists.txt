file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_ipc SOURCES ${sources} USES cotenant_model ${CMAKE_DL_LIBS})

# A process joins a segment only if it was built from the same ipc/ as the launcher. A slot also
# holds some structs of model/.
file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp)
list(APPEND files "${PROJECT_SOURCE_DIR}/model/results/histogram.hpp"
  "${PROJECT_SOURCE_DIR}/model/results/course.hpp" "${PROJECT_SOURCE_DIR}/model/results/trial.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  file(READ "${file}" text)
  string(SHA1 fingerprint "${fingerprint}${text}")
endforeach()
string(SUBSTRING "${fingerprint}" 0 16 fingerprint)
set_source_files_properties(segment.cpp PROPERTIES
  COMPILE_DEFINITIONS COTENANT_IPC_FINGERPRINT=0x${fingerprint}U)
