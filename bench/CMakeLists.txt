# A benchmark program.
function(cukiln_bench name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${name} PRIVATE cukiln cukiln_internal)
endfunction()

cukiln_bench(bench_launch launch.cpp)
cukiln_bench(bench_compile compile.cpp)
cukiln_bench(bench_growth growth.cpp)
cukiln_bench(bench_progress progress.cpp)
cukiln_bench(bench_transfers transfers.cpp)
cukiln_bench(bench_warm_start warm_start.cpp)
cukiln_bench(bench_exec exec/main.cpp)
add_dependencies(bench_exec cukiln_command)

add_subdirectory(cpu)
add_subdirectory(lambdas)
add_subdirectory(algorithms)
add_subdirectory(lz4)

add_library(first_example OBJECT first_example.cpp)
target_link_libraries(first_example PRIVATE cukiln)
