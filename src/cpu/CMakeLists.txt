cukiln_sources(hardware.cpp table.cpp process.cpp api/code.cpp api/context_settings.cpp
               api/contexts.cpp api/device.cpp api/handles.cpp api/kernels.cpp api/launches.cpp
               api/libraries.cpp api/links.cpp api/modules.cpp api/occupancy.cpp api/statuses.cpp)
cukiln_sources(tensor/box.cpp tensor/encoding.cpp
               library/children.cpp library/device_runtime.cpp library/library.cpp library/print.cpp)
cukiln_sources(link/linked.cpp link/grid_sync.cpp module/module.cpp
               decode/addresses.cpp decode/allocate_rows.cpp decode/assemble.cpp decode/code.cpp
               decode/convention.cpp decode/decoder.cpp decode/graph.cpp decode/kernel_decoder.cpp
               decode/load_flow.cpp decode/order_blocks.cpp
               decode/place_load_checks.cpp decode/product_registers.cpp
               decode/remove_unused.cpp decode/swaps.cpp
               execute/barriers.cpp execute/block.cpp execute/block_memory.cpp execute/cluster.cpp
               execute/cluster_barrier.cpp execute/control.cpp execute/grid.cpp execute/in_flight.cpp
               execute/launch.cpp execute/mbarriers.cpp execute/paths.cpp execute/rendezvous.cpp
               execute/register_pool.cpp execute/shared_memory.cpp
               lanes/instruction_sets.cpp numbers/formats.cpp)
cukiln_sources(checks/accumulators.cpp checks/choice.cpp checks/clock.cpp checks/doubt.cpp
               checks/flags.cpp checks/history.cpp checks/inspector.cpp checks/ordering.cpp
               checks/race_report.cpp checks/races.cpp checks/read_log.cpp
               checks/register_doubts.cpp checks/report.cpp checks/stall.cpp checks/timeline.cpp
               checks/transfer_checks.cpp checks/visitors.cpp instructions/check_ops.cpp)
cukiln_sources(instructions/atomic.cpp instructions/barrier.cpp instructions/flow.cpp
               instructions/fragments.cpp instructions/matrix_moves.cpp
               instructions/matrix_product.cpp instructions/mbarrier.cpp instructions/memory.cpp
               instructions/move.cpp instructions/specials.cpp
               instructions/video.cpp instructions/box_moves.cpp instructions/bulk_copy.cpp
               instructions/cluster_ops.cpp instructions/tensor_map.cpp
               instructions/thread_copy.cpp instructions/warpgroup.cpp
               instructions/warpgroup_checks.cpp instructions/fences.cpp instructions/groups.cpp
               matrix/fragment.cpp matrix/product.cpp)

set(vector_sources
    instructions/basics.cpp instructions/bits.cpp instructions/comparison.cpp
    instructions/conversion.cpp instructions/float_arithmetic.cpp instructions/floats.cpp
    instructions/integer.cpp instructions/memory_ops.cpp instructions/warp.cpp matrix/planes.cpp)
cukiln_sources(${vector_sources})

# api/entries.hpp says why this layer is always a unity build.
set_target_properties(cukiln_cpu PROPERTIES UNITY_BUILD ON)
# Only at -O3 does g++ unroll those loops early enough to keep a row in registers.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_source_files_properties(${vector_sources} TARGET_DIRECTORY cukiln_cpu
                              PROPERTIES COMPILE_OPTIONS -O3)
endif()
