find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The layers that the command uses, so that it can be built without the others.
add_library(cukiln_core STATIC)
foreach(layer ${command_layers})
  target_sources(cukiln_core PRIVATE $<TARGET_OBJECTS:cukiln_${layer}>)
endforeach()
target_include_directories(cukiln_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cukiln_core PRIVATE ${CUKILN_DEPENDENCIES})
set_target_properties(cukiln_core PROPERTIES LINKER_LANGUAGE CXX)

# Of the rest of src/, the command uses only its side of `exec`.
add_library(cukiln_cli STATIC argument.cpp build.cpp console.cpp crash.cpp element.cpp exec.cpp
                              files.cpp inspect.cpp installation.cpp npy.cpp outputs.cpp run.cpp
                              watch.cpp)
target_compile_definitions(cukiln_cli PRIVATE FMT_HEADER_ONLY)
target_link_libraries(cukiln_cli PUBLIC cukiln_supervisor cukiln_core cukiln_internal
                                 PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
cukiln_fuzzed(cukiln_cli)
# It only reads arguments and prints results, so more optimisation would just slow the build.
target_compile_options(cukiln_cli PRIVATE -O1)
# fmt and JSON are then compiled once.
set_target_properties(cukiln_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(cukiln_command main.cpp)
target_link_libraries(cukiln_command PRIVATE cukiln_cli CLI11::CLI11)
target_compile_definitions(cukiln_command PRIVATE CUKILN_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 takes longer than all its runs will.
target_compile_options(cukiln_command PRIVATE -O0)
set_target_properties(cukiln_command PROPERTIES OUTPUT_NAME cukiln EXPORT_NAME command)
add_dependencies(cukiln_command cukiln_shim cukiln_hooks)
add_executable(cukiln::command ALIAS cukiln_command)
