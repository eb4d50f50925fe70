cukiln_read_symbols(lines)
list(TRANSFORM lines REPLACE " .*" "" OUTPUT_VARIABLE symbols)
cukiln_shim_library(cukiln_libcuda cuda 1 "" "${symbols}")

target_sources(cukiln_libcuda PRIVATE entries.cpp process.cpp
               versions/devices.cpp versions/memory.cpp versions/streams.cpp)
set_source_files_properties(entries.cpp process.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(layer cpu driver image ptx support)
  target_sources(cukiln_libcuda PRIVATE $<TARGET_OBJECTS:cukiln_${layer}>)
endforeach()
target_link_libraries(cukiln_libcuda PRIVATE cukiln_session ${CUKILN_SHARED_DEPENDENCIES})
