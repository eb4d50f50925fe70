cukiln_sources(condition.cpp drawing.cpp graph.cpp tasks.cpp update.cpp)
