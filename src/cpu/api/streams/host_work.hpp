#pragma once

// Work in a stream that a thread of the host does: host functions, and waits for values.

#include <span>

#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// Whether the caller is a host function, which would wait for itself if it waited for the device.
bool is_in_host_function();

/// Throws `Refusal` unless each operation is valid.
TaskPointer prepare_operations(std::shared_ptr<Context> context,
                               std::span<const CUstreamBatchMemOpParams> operations);

}  // namespace cukiln::cpu
