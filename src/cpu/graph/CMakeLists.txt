cukiln_sources(condition.cpp graph.cpp)
