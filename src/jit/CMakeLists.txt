cukiln_sources(toolkit.cpp toolkit_search.cpp toolkit_libraries.cpp settings.cpp flags.cpp
               scanner.cpp macros.cpp source_tree.cpp standard_headers.cpp hoisting.cpp
               precompiled.cpp probes.cpp pruning.cpp diagnostics.cpp nvrtc.cpp nvrtc_compile.cpp nvcc_compile.cpp
               compile.cpp)
cukiln_sources(cache.cpp disk_cache.cpp resolve.cpp partial_link.cpp link.cpp link_tools.cpp
               input.cpp build.cpp background.cpp linker.cpp inspect.cpp with_progress.cpp)

# Cache keys cover the code that makes the entries, so that no other cukiln's entry is a hit.
file(GLOB makers CONFIGURE_DEPENDS *.?pp ../image/*.?pp ../ptx/outline.?pp ../support/text.?pp
     ../ptx/progress/code.hpp)
set(revision ${PROJECT_BINARY_DIR}/generated/jit/revision.hpp)
add_custom_command(OUTPUT ${revision}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${revision} -P ${PROJECT_SOURCE_DIR}/cmake/Revision.cmake
          -- ${makers}
  DEPENDS ${makers} COMMENT "Hashing the JIT's sources" VERBATIM)
add_custom_target(cukiln_generated DEPENDS ${revision})
add_dependencies(cukiln cukiln_generated)
target_include_directories(cukiln PRIVATE ${PROJECT_BINARY_DIR}/generated)
