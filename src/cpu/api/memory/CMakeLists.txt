cukiln_sources(allocations.cpp host_memory.cpp interprocess.cpp managed.cpp mappings.cpp
               misuse.cpp physical_memory.cpp pointers.cpp pools.cpp shareable.cpp
               virtual_memory.cpp)
cukiln_sources(areas.cpp arrays.cpp batches.cpp copies.cpp fills.cpp tensor_maps.cpp textures.cpp
               transfers.cpp)
