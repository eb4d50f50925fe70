set(unittest env CUKILN_COMMAND=$<TARGET_FILE:cukiln_command> PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}
             python3 -B -m unittest)
cukiln_script_test(exec_test ${unittest} test_process test_reports)
cukiln_script_test(exec_toolkit_test ${unittest} test_toolkit)
cukiln_script_test(exec_installed_test ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})
set_tests_properties(exec_toolkit_test exec_installed_test PROPERTIES LABELS slow)
