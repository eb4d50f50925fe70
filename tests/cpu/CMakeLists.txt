cukiln_test(cpu_test addressing_test.cpp calls_test.cpp cooperation_test.cpp library_test.cpp
            loading_test.cpp array_test.cpp texture_test.cpp)
cukiln_test(cpu_checks_test faults_test.cpp doubts_test.cpp random_routines_test.cpp
            product_races_test.cpp random_races_test.cpp asynchrony_test.cpp cluster_test.cpp)
cukiln_test(cpu_races_test races_test.cpp command_races_test.cpp LABELS threads)
cukiln_test(cpu_counts_test counts_test.cpp ncu_test.cpp LABELS threads)
cukiln_test(cpu_threads_test children_test.cpp libraries_test.cpp memory_test.cpp progress_test.cpp table_test.cpp
            LABELS threads)

# Again without the host's wider vectors, and with one worker, whom all blocks have to share.
add_test(NAME cpu_portable_test COMMAND cpu_test)
add_test(NAME cpu_one_worker_test COMMAND cpu_threads_test)
set_tests_properties(cpu_portable_test PROPERTIES ENVIRONMENT CUKILN_CPU_VECTORS=portable TIMEOUT 900)
set_tests_properties(cpu_one_worker_test PROPERTIES ENVIRONMENT CUKILN_CPU_THREADS=1 TIMEOUT 900)

add_subdirectory(mutants)
add_subdirectory(planted)
