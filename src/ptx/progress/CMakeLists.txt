cukiln_sources(early_exit.cpp habits.cpp instrument.cpp)
