cukiln_sources(toolkit.cpp toolkit_search.cpp toolkit_libraries.cpp settings.cpp flags.cpp
               scanner.cpp macros.cpp source_tree.cpp diagnostics.cpp probes.cpp pruning.cpp
               precompiled.cpp)
cukiln_sources(cache.cpp disk_cache.cpp resolve.cpp partial_link.cpp link.cpp link_tools.cpp
               input.cpp build.cpp background.cpp linker.cpp inspect.cpp with_progress.cpp)
cukiln_sources(compile.cpp compile_errors.cpp host_headers.cpp survey.cpp implicit_names.cpp
               standard_headers.cpp patched_headers.cpp hoisting.cpp nvrtc.cpp nvrtc_sources.cpp
               nvrtc_compile.cpp nvcc_compile.cpp)
cukiln_sources(embedded_headers.cpp)

set(generated ${PROJECT_BINARY_DIR}/generated/jit)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS headers/*)
add_custom_command(OUTPUT ${generated}/headers.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/headers
          -DOUTPUT=${generated}/headers.inc -P ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  DEPENDS ${headers} COMMENT "Embedding the headers for NVRTC" VERBATIM)

# Cache keys cover the code that makes the entries, so that no other cukiln's entry is a hit.
file(GLOB_RECURSE makers CONFIGURE_DEPENDS * ../image/* ../ptx/* ../support/*)
add_custom_command(OUTPUT ${generated}/revision.hpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/revision.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Revision.cmake -- ${makers}
  DEPENDS ${makers} COMMENT "Hashing the JIT's sources" VERBATIM)
add_custom_target(cukiln_generated DEPENDS ${generated}/headers.inc ${generated}/revision.hpp)
add_dependencies(cukiln cukiln_generated)
target_include_directories(cukiln PRIVATE ${PROJECT_BINARY_DIR}/generated)
