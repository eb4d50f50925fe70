cudart_sources(graphs.cpp node_conversions.cpp nodes.cpp streams.cpp VERSIONED versions.cpp)
