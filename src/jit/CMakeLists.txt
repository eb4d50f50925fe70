cukiln_sources(toolkit/libraries.cpp toolkit/search.cpp toolkit/toolkit.cpp
               preprocess/embedded_headers.cpp preprocess/hoisting.cpp preprocess/implicit_names.cpp
               preprocess/macros.cpp preprocess/mentioned_names.cpp preprocess/nvrtc_sources.cpp
               preprocess/patched_headers.cpp preprocess/scanner.cpp preprocess/source_tree.cpp
               preprocess/standard_headers.cpp)
cukiln_sources(compile/compile.cpp compile/errors.cpp compile/host_headers.cpp
               compile/nvcc_compile.cpp compile/nvrtc.cpp compile/nvrtc_compile.cpp
               compile/precompiled.cpp compile/pruning.cpp compile/signature_probes.cpp)
cukiln_sources(background.cpp build.cpp diagnostics.cpp flags.cpp input.cpp inspect.cpp linker.cpp
               settings.cpp with_progress.cpp link/link.cpp link/partial_link.cpp link/resolve.cpp
               link/tools.cpp cache/cache.cpp cache/disk_cache.cpp)

set(generated ${PROJECT_BINARY_DIR}/generated/jit)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS preprocess/headers/*)
add_custom_command(OUTPUT ${generated}/headers.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/preprocess/headers
          -DOUTPUT=${generated}/headers.inc -P ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  DEPENDS ${headers} COMMENT "Embedding the headers for NVRTC" VERBATIM)

# Cache keys include a hash of these sources, so that another cukiln version's entries never hit.
file(GLOB_RECURSE makers CONFIGURE_DEPENDS * ../image/* ../ptx/* ../support/*)
add_custom_command(OUTPUT ${generated}/revision.hpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/revision.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Revision.cmake -- ${makers}
  DEPENDS ${makers} COMMENT "Hashing the JIT's sources" VERBATIM)
add_custom_target(cukiln_generated DEPENDS ${generated}/headers.inc ${generated}/revision.hpp)
add_dependencies(cukiln_jit cukiln_generated)
target_include_directories(cukiln_jit PRIVATE ${PROJECT_BINARY_DIR}/generated)
