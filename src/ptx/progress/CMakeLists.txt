cukiln_sources(code.cpp early_exit.cpp analysis.cpp instrument.cpp)
