cukiln_sources(streams.cpp attributes.cpp capture.cpp capture_control.cpp edges.cpp events.cpp
               executables.cpp generic_nodes.cpp graph_memory.cpp graphs.cpp host_work.cpp
               node_parameters.cpp node_work.cpp nodes.cpp user_objects.cpp)
