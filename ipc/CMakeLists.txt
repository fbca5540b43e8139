file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_ipc SOURCES ${sources} USES cotenant_model ${CMAKE_DL_LIBS})
