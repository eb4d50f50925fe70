cukiln_test(jit_test bytes_test.cpp errors_test.cpp link_test.cpp names_test.cpp options_test.cpp
            sources_test.cpp toolkit_test.cpp)
cukiln_test(link_test partial_link_test.cpp targets_test.cpp long_long_test.cpp)
add_dependencies(link_test fake_driver)
cukiln_test(cache_test cache_test.cpp staleness_test.cpp LABELS threads)
add_dependencies(cache_test cukiln_command)

# The same tests with NVIDIA's wheels, which `scripts/install.sh --wheels` puts there.
foreach(major 12 13)
  set(wheels ${PROJECT_SOURCE_DIR}/.toolkit/cuda${major})
  add_test(NAME jit_test_with_cuda_${major}_wheels WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests
           COMMAND sh -c "test -d \"$CUKILN_TOOLKIT\" || exit 77; \"$0\" && \"$1\" && \"$2\""
                   $<TARGET_FILE:jit_test> $<TARGET_FILE:driver_test> $<TARGET_FILE:link_test>)
  set_tests_properties(jit_test_with_cuda_${major}_wheels PROPERTIES SKIP_RETURN_CODE 77
    LABELS wheels ENVIRONMENT "CUKILN_TOOLKIT=${wheels};CUKILN_CACHE_DIR=${CUKILN_TEST_CACHE}")
endforeach()
