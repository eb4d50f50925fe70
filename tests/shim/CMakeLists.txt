set(here ${CMAKE_CURRENT_SOURCE_DIR})
cukiln_script_test(shim_interface_test python3 ${here}/interface_test.py ${PROJECT_BINARY_DIR})
cukiln_script_test(shim_programs_test python3 ${here}/programs.py --build-folder ${PROJECT_BINARY_DIR}
                   --cutlass ${PROJECT_SOURCE_DIR}/.toolkit/outside/cutlass_library/source/include)
set_tests_properties(shim_interface_test shim_programs_test PROPERTIES LABELS slow)

add_subdirectory(command)
