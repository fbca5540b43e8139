file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cotenant_library(cotenant_host SOURCES ${sources} ${COTENANT_KERNELS} USES cotenant_ipc)
set_source_files_properties(${COTENANT_KERNELS} PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast" SKIP_UNITY_BUILD_INCLUSION ON)
