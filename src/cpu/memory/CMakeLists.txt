cukiln_sources(address_space.cpp shared_file.cpp storage.cpp transfer.cpp)
