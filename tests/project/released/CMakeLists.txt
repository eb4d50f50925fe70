# Builds the programs of an earlier release, which are in RELEASED, against the installed cukiln.
cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES CXX)
find_package(cukiln REQUIRED)
enable_testing()

# What that release's own files for CMake expect.
add_library(cukiln_warnings INTERFACE)
target_compile_options(cukiln_warnings INTERFACE -Wall -Wextra -Wpedantic -Werror
                                                 -Wno-missing-field-initializers)
function(cukiln_script_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()
add_library(cukiln_shared ALIAS cukiln::shared)

add_subdirectory(${RELEASED}/examples examples)
add_subdirectory(${RELEASED}/tests/c c)
add_executable(api_test ${RELEASED}/tests/project/api_test.cpp)
target_link_libraries(api_test PRIVATE cukiln::shared cukiln_warnings)
cukiln_script_test(api_test api_test)
