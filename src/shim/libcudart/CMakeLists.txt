add_library(cukiln_cudart OBJECT)
target_link_libraries(cukiln_cudart PRIVATE cukiln_shim_options)
set_target_properties(cukiln_cudart PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

cukiln_read_symbols(lines)
foreach(major 12 13)
  set(symbols ${lines})
  list(TRANSFORM symbols REPLACE " ${major}$" "")
  list(FILTER symbols EXCLUDE REGEX " ")
  cukiln_shim_library(cukiln_libcudart_${major} cudart ${major} libcudart.so.${major} "${symbols}")
  target_compile_definitions(cukiln_libcudart_${major} PRIVATE CUDART_MAJOR=${major})
  target_link_libraries(cukiln_libcudart_${major} PRIVATE cukiln_cudart cukiln_libcuda)
endforeach()

# Adds sources to both runtimes. Those after VERSIONED are compiled for each, with CUDART_MAJOR.
function(cudart_sources)
  cmake_parse_arguments(PARSE_ARGV 0 sources "" "" VERSIONED)
  target_sources(cukiln_cudart PRIVATE ${sources_UNPARSED_ARGUMENTS})
  target_sources(cukiln_libcudart_12 PRIVATE ${sources_VERSIONED})
  target_sources(cukiln_libcudart_13 PRIVATE ${sources_VERSIONED})
endfunction()

cudart_sources(contexts.cpp devices.cpp errors.cpp kernels.cpp launches.cpp registry.cpp
               VERSIONED versions.cpp)
add_subdirectory(memory)
add_subdirectory(streams)
