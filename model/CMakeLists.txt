file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_model SOURCES ${sources} USES Iconv::Iconv)
