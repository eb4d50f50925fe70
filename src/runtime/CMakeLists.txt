cukiln_sources(connection.cpp context.cpp device_info.cpp device_choice.cpp device.cpp queue.cpp
               streams.cpp stream.cpp deferred_releases.cpp pool.cpp reclaim.cpp allocation.cpp
               staging.cpp copier.cpp memory.cpp recording.cpp graph.cpp dlpack.cpp)
cukiln_sources(modules.cpp module.cpp function.cpp launch_shape.cpp binding.cpp arguments.cpp
               kernel.cpp texture.cpp progress.cpp progress_code.cpp)
