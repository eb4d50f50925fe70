cukiln_sources(architecture.cpp archive.cpp containers.cpp cubin.cpp cubin_checks.cpp elf.cpp
               fatbin.cpp image.cpp kind.cpp lookup.cpp name_index.cpp names.cpp parameters.cpp
               source_locations.cpp program.cpp ptx_unit.cpp storage.cpp unit.cpp variants.cpp
               debug_ptx.cpp embedded_ptx.cpp line_table.cpp)
