# Tests of the project as a whole.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
cukiln_script_test(layers_test python3 ${here}/layers_test.py)

# Each layer must link with just those that it uses.
get_property(layers GLOBAL PROPERTY CUKILN_LAYERS)
foreach(layer ${layers})
  get_target_property(uses cukiln_${layer} CUKILN_USES)
  list(TRANSFORM uses PREPEND cukiln_)
  add_library(${layer}_alone MODULE)
  target_link_libraries(${layer}_alone PRIVATE cukiln_${layer} ${uses} ${CUKILN_SHARED_DEPENDENCIES})
  target_link_options(${layer}_alone PRIVATE LINKER:--no-undefined LINKER:-s)
  set_target_properties(${layer}_alone PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

foreach(way find_package pkg-config deb)
  cukiln_script_test(consumer_by_${way} ${here}/consumers.sh ${PROJECT_BINARY_DIR} ${way})
endforeach()
set_tests_properties(consumer_by_pkg-config consumer_by_deb PROPERTIES LABELS slow)

add_executable(api_test api_test.cpp)
target_link_libraries(api_test PRIVATE cukiln::shared cukiln_warnings)
target_compile_options(api_test PRIVATE -O0)
cukiln_script_test(api_test api_test)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT docs_test.cpp commands.sh DEPENDS extract_docs.py ${pages}
                   COMMAND python3 ${here}/extract_docs.py . ${pages} VERBATIM)
add_executable(docs_test docs_test.cpp)
target_link_libraries(docs_test PRIVATE cukiln::shared)
target_compile_options(docs_test PRIVATE -O0)
set_target_properties(docs_test PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
cukiln_script_test(docs_test docs_test)
cukiln_script_test(docs_commands_test env PATH=${PROJECT_BINARY_DIR}/bin:$ENV{PATH} sh commands.sh)
