# What `cukiln exec` does in its own process. The command brings the layers.
add_library(cukiln_supervisor STATIC child.cpp environment.cpp summary.cpp supervise.cpp)
target_link_libraries(cukiln_supervisor PUBLIC cukiln_session PRIVATE cukiln_internal)
# It waits for a program, so optimising it would only slow the build.
target_compile_options(cukiln_supervisor PRIVATE -O0)
