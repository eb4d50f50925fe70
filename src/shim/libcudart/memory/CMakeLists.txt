cudart_sources(allocations.cpp array_copies.cpp arrays.cpp copies.cpp copy_description.cpp fills.cpp
               pools.cpp textures.cpp VERSIONED versions.cpp)
