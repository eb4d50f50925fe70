cukiln_test(ptx_test interface_test.cpp parse_test.cpp print_test.cpp ptxas_test.cpp
            cases.cpp random_module.cpp statements.cpp)
cukiln_fuzzer(ptx_fuzzer parse_fuzzer.cpp ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
