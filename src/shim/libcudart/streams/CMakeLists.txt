cudart_sources(streams.cpp)
