#include "cpu/api/streams/capture.hpp"

#include <unordered_set>

#include "cpu/api/streams/captured_streams.hpp"
#include "cpu/api/streams/host_work.hpp"
#include "cpu/api/streams/node_work.hpp"

namespace cukiln::cpu {

namespace {

thread_local CUstreamCaptureMode thread_capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

}  // namespace

void add_dependencies(CapturePoint& end, const Dependencies& added) {
  std::unordered_set<CUgraphNode> known(end.nodes.begin(), end.nodes.end());
  for (std::size_t i = 0; i < added.nodes.size(); ++i) {
    if (!known.insert(added.nodes[i]).second) continue;
    end.nodes.push_back(added.nodes[i]);
    end.data.push_back(added.edge(i, nullptr).data);
  }
}

std::optional<CapturePoint> capture_point(const BoundStream& bound) {
  if (!CapturedStreams::has_any()) return std::nullopt;
  const CapturedStreams streams;
  const CapturePoint* end = streams.use(bound);
  return end ? std::optional(*end) : std::nullopt;
}

void capture(const BoundStream& bound, NodeWork work) {
  const CapturedStreams streams;
  CapturePoint& end = streams.use_captured(bound);
  const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&work);
  if (fill && (fill->width == 0 || fill->height == 0)) return;  // A node cannot be empty.
  end.nodes = {add_node(end.capture->graph, {end.nodes, end.data.data()}, std::move(work))};
  end.data = {CUgraphEdgeData{}};
}

void capture_launch(const BoundStream& bound, Launch launch, CUfunction function,
                    std::span<const CUlaunchAttribute> attributes) {
  KernelWork kernel{std::move(launch), function};
  set_captured_attributes(kernel, bound, attributes);
  const CapturedStreams streams;
  CapturePoint& end = streams.use_captured(bound);
  const auto overlap =
      kernel.attributes.extract(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  if (overlap && overlap.mapped().programmaticStreamSerializationAllowed != 0) {
    for (std::size_t i = 0; i < end.nodes.size(); ++i) {
      if (!std::holds_alternative<KernelWork>(graph_of(end.capture->graph).at(end.nodes[i]).work))
        continue;
      end.data[i] = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                     .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    }
  }
  capture(bound, std::move(kernel));
}

Address capture_allocation(const BoundStream& bound, std::size_t size) {
  const AllocationWork work = allocation_work(
      {.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, bound.context->device}},
       .bytesize = size});
  capture(bound, work);
  return work.memory->address;
}

void capture_free(const BoundStream& bound, Address address) { capture(bound, free_work(address)); }

void join_capture(const BoundStream& bound, const CapturePoint& point) {
  const CapturedStreams streams;
  require(!point.capture->has_ended);
  CapturePoint* end = streams.use(bound);
  if (!bound.stream || (end && end->capture != point.capture)) {
    point.capture->is_invalid = true;
    if (end) end->capture->is_invalid = true;
    throw Refusal{end ? CUDA_ERROR_STREAM_CAPTURE_MERGE : CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
  }
  if (end) return add_dependencies(*end, {point.nodes, point.data.data()});
  streams.ends.emplace(bound.stream, point);
}

void require_no_capture_of(const BoundStream& bound, CUresult otherwise) {
  if (!CapturedStreams::has_any()) return;
  const CapturedStreams streams;
  const CapturePoint* end = streams.use(bound);
  if (end) end->capture->is_invalid = true;
  require(end == nullptr, otherwise);
}

void require_no_capture_in(const Context& context) {
  require(!is_in_host_function(), CUDA_ERROR_NOT_PERMITTED);
  if (!CapturedStreams::has_any()) return;
  CapturedStreams().spoil(
      [&](const Stream& stream, const Capture&) { return stream.context.get() == &context; },
      CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void refuse_captured_event(const CapturePoint& point) {
  const CapturedStreams streams;
  require(!point.capture->has_ended);
  point.capture->is_invalid = true;
  throw Refusal{CUDA_ERROR_CAPTURED_EVENT};
}

void check_unsafe_call() {
  require(!is_in_host_function(), CUDA_ERROR_NOT_PERMITTED);
  if (!CapturedStreams::has_any() || thread_capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  CapturedStreams().spoil(
      [](const Stream&, const Capture& capture) {
        if (capture.thread == this_thread_number())
          return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
        return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
               thread_capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
      },
      CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void abandon_captures_in(const Context& context) {
  CapturedStreams().abandon(
      [&](const Stream& stream, const Capture&) { return stream.context.get() == &context; });
}

void abandon_capture_from(const Stream& origin) {
  if (!CapturedStreams::has_any()) return;
  CapturedStreams().abandon(
      [&](const Stream&, const Capture& capture) { return capture.origin == &origin; });
}

void cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  require(out(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  std::swap(*mode, thread_capture_mode);
}

}  // namespace cukiln::cpu
