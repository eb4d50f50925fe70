# cukiln._core, its stub, and what the wheel takes from the build.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

set(launching arrays.cpp call.cpp dtype.cpp kernels.cpp returns.cpp)
set(objects buffers.cpp builds.cpp devices.cpp errors.cpp module.cpp streams.cpp)
set(algorithms matrices.cpp passes.cpp sorting.cpp traced.cpp)
nanobind_add_module(cukiln_python NOMINSIZE NB_SUPPRESS_WARNINGS
                    ${launching} ${objects} ${algorithms})
# Each is a file of its own in a unity build.
foreach(group launching objects algorithms)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(cukiln_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD_MODE GROUP)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

# The module sees the public headers and its own, not the rest of src/.
target_include_directories(cukiln_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cukiln_python SYSTEM PRIVATE ${CUKILN_FMT_INCLUDE})
target_compile_definitions(cukiln_python PRIVATE FMT_HEADER_ONLY CUKILN_VERSION="${PROJECT_VERSION}")
# It mostly passes arguments on, so more optimisation would just slow the build.
target_compile_options(cukiln_python PRIVATE -O1)
get_property(layers GLOBAL PROPERTY CUKILN_LAYERS)
list(REMOVE_ITEM layers c)
foreach(layer ${layers})
  target_sources(cukiln_python PRIVATE $<TARGET_OBJECTS:cukiln_${layer}>)
endforeach()
target_link_libraries(cukiln_python PRIVATE cukiln_warnings ${CUKILN_SHARED_DEPENDENCIES})
# With nothing else exported, the import binds few symbols, and none clashes with another module's.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(cukiln_python PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)

nanobind_add_stub(cukiln_python_stub MODULE _core OUTPUT _core.pyi DEPENDS cukiln_python
                  PYTHON_PATH $<TARGET_FILE_DIR:cukiln_python>)

if(SKBUILD)
  set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
  install(TARGETS cukiln_python DESTINATION cukiln ${in_wheel})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION cukiln ${in_wheel})
  install(TARGETS cukiln_command DESTINATION ${SKBUILD_SCRIPTS_DIR} ${in_wheel})
  cukiln_install_exec(${SKBUILD_DATA_DIR} ${in_wheel})
endif()
