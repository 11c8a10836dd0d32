cmake_minimum_required(VERSION 3.16)
project(sum C CXX)

include(CheckCCompilerFlag)
check_c_compiler_flag(-fstack-protector-strong HAS_PROTECTOR)
check_c_compiler_flag(-femulated-tls HAS_EMULATED_TLS)
if(NOT HAS_PROTECTOR OR HAS_EMULATED_TLS OR NOT "stdc++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
    message(FATAL_ERROR "the compiler's answers were misread")
endif()

add_library(sum SHARED sum.c)
add_executable(program main.cpp)
target_link_libraries(program sum)
target_precompile_headers(program PRIVATE <cstdio>)
