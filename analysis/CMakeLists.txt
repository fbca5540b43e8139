file(GLOB sources CONFIGURE_DEPENDS *.cpp findings/*.cpp layout/*.cpp printers/*.cpp)
cotenant_library(cotenant_analysis SOURCES ${sources} USES cotenant_model)
