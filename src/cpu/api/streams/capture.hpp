#pragma once

// Stream capture. As on a GPU, a call that a capture forbids fails, and invalidates that capture.

#include <optional>
#include <span>
#include <vector>

#include "cpu/api/streams/graphs.hpp"

namespace cukiln::cpu {

struct Capture;

/// What an event stands for that was recorded in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> nodes;
  std::vector<CUgraphEdgeData> data;  ///< Of the edge from each node.
};

/// For a call that is about to use the stream. Empty if the stream runs its work.
std::optional<CapturePoint> capture_point(const BoundStream& bound);
inline bool is_capturing(const BoundStream& bound) { return capture_point(bound).has_value(); }

/// Adds a node at the end of a stream that is being captured.
void capture(const BoundStream& bound, NodeWork work);
void capture_launch(const BoundStream& bound, Launch launch, CUfunction function,
                    std::span<const CUlaunchAttribute> attributes);
/// Returns the address that the allocation has in each launch of the graph.
Address capture_allocation(const BoundStream& bound, std::size_t size);
void capture_free(const BoundStream& bound, Address address);
/// Makes the stream follow `point`, and so be captured too.
void join_capture(const BoundStream& bound, const CapturePoint& point);

void require_no_capture_of(const BoundStream& bound,
                           CUresult otherwise = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
void require_no_capture_in(const Context& context);
/// For the host's wait on an event that was recorded at `point`.
[[noreturn]] void refuse_captured_event(const CapturePoint& point);
/// For a call that CUDA calls potentially unsafe. The thread's capture mode may allow it.
void check_unsafe_call();
void abandon_captures_in(const Context& context);
/// For a stream that is destroyed: ends the capture that began in it, if any.
void abandon_capture_from(const Stream& origin);

}  // namespace cukiln::cpu
