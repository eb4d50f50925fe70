cukiln_test(support_test file_lock_test.cpp files_test.cpp float_format_test.cpp
            lru_cache_test.cpp owning_string_view_test.cpp source_code_test.cpp
            text_test.cpp)
