cukiln_test(support_test file_lock_test.cpp files_test.cpp half_test.cpp source_code_test.cpp
            text_test.cpp)
