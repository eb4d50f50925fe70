cukiln_sources(capture.cpp graphs.cpp streams.cpp)
