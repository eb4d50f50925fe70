# The libraries of `cukiln exec`. They are in a folder of their own, where no loader looks.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cukiln/exec)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# They only pass arguments on, so more optimisation would just slow the build.
add_library(cukiln_shim_options INTERFACE)
target_include_directories(cukiln_shim_options INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cukiln_shim_options INTERFACE cukiln_internal)
target_compile_options(cukiln_shim_options INTERFACE -O0)

# Reads the lines of this folder's symbols.txt.
function(cukiln_read_symbols lines)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS symbols.txt)
  file(STRINGS symbols.txt found REGEX "^[^#]")
  set(${lines} ${found} PARENT_SCOPE)
endfunction()

# Makes `target` the library lib<name>.so.<major>. It exports `symbols`, under `version` if that is
# not empty, and those that nothing defines answer "not supported".
function(cukiln_shim_library target name major version symbols)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/${target})
  list(JOIN symbols ";\n" exports)
  file(CONFIGURE OUTPUT ${prefix}.map
       CONTENT "${version} {\nglobal:\n${exports};\ncukiln_*;\nlocal: *;\n};\n")
  list(JOIN symbols ")\nCUKILN_FALLBACK(" fallbacks)
  file(CONFIGURE OUTPUT ${prefix}_fallbacks.cpp
       CONTENT "#include \"shim/export.hpp\"\nCUKILN_FALLBACK(${fallbacks})\n")
  add_library(${target} SHARED ${prefix}_fallbacks.cpp)
  set_source_files_properties(${prefix}_fallbacks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(${target} PRIVATE cukiln_shim_options)
  # It is never unloaded, since the CPU device's threads outlive their last context.
  target_link_options(${target} PRIVATE LINKER:--version-script=${prefix}.map
                      LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${major}
    LINK_DEPENDS ${prefix}.map INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
endfunction()

add_subdirectory(session)
add_subdirectory(libcuda)
add_subdirectory(libcudart)
add_subdirectory(hooks)
add_subdirectory(command)

add_custom_target(cukiln_shim DEPENDS cukiln_libcuda cukiln_libcudart_12 cukiln_libcudart_13)
