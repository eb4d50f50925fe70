find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_custom_target(threaded_tests)

# Parsing these headers takes a third of the time that a test takes to compile.
file(CONFIGURE OUTPUT headers.cpp CONTENT "\n")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(test_headers PUBLIC cukiln cukiln_internal GTest::gmock rapidcheck)
target_include_directories(test_headers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
# Tests spend their time in the library, so optimising them only slows the build.
target_compile_options(test_headers PUBLIC -O0)
target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <cukiln/cukiln.hpp>)
set_target_properties(test_headers PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# One GoogleTest program, which CTest runs as one test. `LABELS threads` puts it in the TSan run;
# `LABELS slow` is for one that mostly waits for compilers, which the test command leaves out.
# `UNSANITIZED` names tests whose size alone would make them take too long under a sanitizer.
function(cukiln_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LABELS;UNSANITIZED")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE test_headers GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM test_headers)
  # Run from tests/, data is found by relative path, also on a machine that did not build them.
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 900
                       ENVIRONMENT CUKILN_CACHE_DIR=${CUKILN_TEST_CACHE})
  if(CUKILN_SANITIZE AND test_UNSANITIZED)
    list(JOIN test_UNSANITIZED "*:*" patterns)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-*${patterns}*")
  endif()
  if(threads IN_LIST test_LABELS)
    add_dependencies(threaded_tests ${name})
  endif()
endfunction()

# A libFuzzer program. CTest runs it briefly from its seed folder.
function(cukiln_fuzzer name source seeds)
  if(NOT CUKILN_FUZZ)
    return()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE cukiln cukiln_internal)
  cukiln_fuzzed(${name})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name}_corpus)
  file(MAKE_DIRECTORY ${corpus})
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=20000 -max_total_time=20 ${corpus} ${seeds})
endfunction()

# Any command, run in the build's folder. Status 77 is a skip.
function(cukiln_script_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                       ENVIRONMENT CUKILN_CACHE_DIR=${CUKILN_TEST_CACHE})
endfunction()

foreach(folder support ptx ptx/builder ptx/passes trace image driver cpu cpu/golden jit runtime
               tiles algorithms sorting quantized cli)
  add_subdirectory(${folder})
endforeach()
# These use the shared library, which would need the sanitizers' own, or take too long under them.
if(NOT CUKILN_SANITIZE)
  add_subdirectory(c)
  add_subdirectory(cpu/libraries)
  add_subdirectory(outside)
  add_subdirectory(project)
  add_subdirectory(shim)
endif()
