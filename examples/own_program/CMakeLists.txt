cmake_minimum_required(VERSION 3.25)
project(serve LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(cotenant REQUIRED)
endif()

add_executable(serve serve.cpp)
target_compile_features(serve PRIVATE cxx_std_20)
target_link_libraries(serve PRIVATE cotenant::client)
