# What `cukiln exec` puts in the way of the loader, the linker and Python. layout.hpp names the places.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# They run in other people's processes, which have no sanitizer's runtime.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(cukiln_loader MODULE line_info.cpp loader.cpp static_tls.cpp)
target_link_libraries(cukiln_loader PRIVATE cukiln_internal ${CMAKE_DL_LIBS})
# Every process loads it, so it must not need the C++ library.
target_compile_options(cukiln_loader PRIVATE -O1 -fno-exceptions)
target_link_options(cukiln_loader PRIVATE LINKER:--as-needed)
set_target_properties(cukiln_loader PROPERTIES PREFIX "" OUTPUT_NAME loader)

add_executable(cukiln_linker linker.cpp)
target_link_libraries(cukiln_linker PRIVATE cukiln_internal)
target_compile_options(cukiln_linker PRIVATE -O1)
set_target_properties(cukiln_linker PROPERTIES OUTPUT_NAME ld
                                               RUNTIME_OUTPUT_DIRECTORY ${folder}/linkers)
foreach(kind bfd gold lld mold)
  add_custom_command(TARGET cukiln_linker POST_BUILD VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E create_symlink ld ${folder}/linkers/ld.${kind})
endforeach()

file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS python/*.py)
foreach(module ${modules})
  configure_file(${module} ${folder}/${module} COPYONLY)
endforeach()

add_custom_target(cukiln_hooks DEPENDS cukiln_loader cukiln_linker)

# Installs the whole folder below `prefix`. Further arguments go to install().
function(cukiln_install_exec prefix)
  cmake_path(SET libraries NORMALIZE ${prefix}/lib/cukiln/exec)
  install(TARGETS cukiln_libcuda cukiln_libcudart_12 cukiln_libcudart_13 cukiln_loader
          DESTINATION ${libraries} ${ARGN})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cukiln/exec/linkers
                    ${PROJECT_BINARY_DIR}/lib/cukiln/exec/python
          DESTINATION ${libraries} USE_SOURCE_PERMISSIONS ${ARGN} PATTERN __pycache__ EXCLUDE)
endfunction()
