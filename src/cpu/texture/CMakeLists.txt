cukiln_sources(cubemap.cpp filter.cpp footprint.cpp levels.cpp objects.cpp sampling.cpp
               surfaces.cpp texel_format.cpp)
