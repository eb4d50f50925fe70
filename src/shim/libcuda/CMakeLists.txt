cukiln_read_symbols(lines)
list(TRANSFORM lines REPLACE " .*" "" OUTPUT_VARIABLE symbols)
cukiln_shim_library(cukiln_libcuda cuda 1 "" "${symbols}")
list(TRANSFORM lines REPLACE "(.*) (.*)" "CUDA_SYMBOL(\\1, \\2)")
list(JOIN lines "\n" text)
file(CONFIGURE OUTPUT symbols.def CONTENT "${text}\n")
target_include_directories(cukiln_libcuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# These declare the same symbols with different types, so they cannot share a unity file.
set(apart entries.cpp process.cpp symbols.cpp)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(cukiln_libcuda PRIVATE ${apart} versions/devices.cpp versions/kernels.cpp
               versions/memory.cpp versions/streams.cpp)
foreach(layer cpu driver image ptx support)
  target_sources(cukiln_libcuda PRIVATE $<TARGET_OBJECTS:cukiln_${layer}>)
endforeach()
target_link_libraries(cukiln_libcuda PRIVATE cukiln_session ${CUKILN_SHARED_DEPENDENCIES})
