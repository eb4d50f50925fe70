cukiln_sources(allocations.cpp interprocess.cpp mappings.cpp tensor_maps.cpp textures.cpp
               transfers.cpp virtual_memory.cpp)
