cukiln_test(trace_test values_test.cpp control_test.cpp memory_test.cpp warps_test.cpp
            calls_test.cpp maths_test.cpp random_test.cpp misuse_test.cpp warnings_test.cpp
            philox_test.cpp vectors_test.cpp views_test.cpp float_atomics_test.cpp mistakes_test.cpp
            UNSANITIZED IsIndexedPastTwoToThe31)
target_compile_definitions(trace_test PRIVATE CUKILN_TEST_COMPILER="${CMAKE_CXX_COMPILER}")
cukiln_test(trace_launch_test launch_test.cpp LABELS threads)
cukiln_test(trace_kernel_test merging_test.cpp device_function_test.cpp callbacks_test.cpp)
