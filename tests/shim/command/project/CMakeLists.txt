# A project that knows nothing of cukiln. CMake links it with the static runtime.
cmake_minimum_required(VERSION 3.22)
project(reverse LANGUAGES CUDA)
enable_testing()

add_executable(reverse_test reverse_test.cu)
add_test(NAME whole_block COMMAND reverse_test 64)
add_test(NAME part_of_a_block COMMAND reverse_test 20)
