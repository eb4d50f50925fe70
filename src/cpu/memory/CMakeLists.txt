cukiln_sources(address_space.cpp allocation.cpp graph_allocation.cpp leaks.cpp pool.cpp
               shared_file.cpp storage.cpp transfer.cpp)
