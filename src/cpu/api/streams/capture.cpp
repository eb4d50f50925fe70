#include "cpu/api/streams/capture.hpp"

#include <algorithm>
#include <map>

#include "support/immortal.hpp"
#include "support/process.hpp"

namespace cukiln::cpu {

struct Capture {
  std::uint64_t id = 0;
  CUstreamCaptureMode mode{};
  CUgraph graph = nullptr;
  const Stream* origin = nullptr;
  std::uint64_t thread = this_thread_number();
  bool is_invalid = false;
  bool has_ended = false;
};

namespace {

thread_local CUstreamCaptureMode thread_capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/// The streams that are being captured, each with its end, locked.
class CapturedStreams {
  using Ends = std::map<std::shared_ptr<Stream>, CapturePoint>;

  struct State {
    std::mutex mutex;
    Ends ends;
    std::uint64_t last_id = 0;
  };

  static State& state() {
    static const Immortal<State> all;
    return *all;
  }

  static inline std::atomic<bool> has_any_ = false;
  const std::lock_guard<std::mutex> lock_{state().mutex};

 public:
  /// Takes no lock, so that programs that never capture pay nothing.
  static bool has_any() { return has_any_; }

  ~CapturedStreams() { has_any_ = !ends.empty(); }

  Ends& ends = state().ends;
  std::uint64_t& last_id = state().last_id;

  CapturePoint* find(const BoundStream& bound) const {
    const auto found = ends.find(bound.stream);
    return found == ends.end() ? nullptr : &found->second;
  }

  /// Invalidates the captures of the streams that satisfy `is_spoiled`, and refuses if any does.
  void spoil(auto is_spoiled, CUresult status) const {
    bool is_any = false;
    for (const auto& [stream, end] : ends) {
      if (is_spoiled(*stream, *end.capture)) is_any = end.capture->is_invalid = true;
    }
    require(!is_any, status);
  }

  /// Whether work on `bound` would implicitly wait for `stream`.
  static bool implies(const BoundStream& bound, const Stream& stream) {
    return !bound.stream && stream.is_blocking && stream.context == bound.context;
  }

  /// Like `find`, for a call that uses the stream.
  CapturePoint* use(const BoundStream& bound) const {
    spoil([&](const Stream& stream, const Capture&) { return implies(bound, stream); },
          CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    CapturePoint* end = find(bound);
    require(!end || !end->capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    return end;
  }

  CapturePoint& use_captured(const BoundStream& bound) const {
    CapturePoint* end = use(bound);
    require(end != nullptr, CUDA_ERROR_ILLEGAL_STATE);
    return *end;
  }

  /// Whether the work of all the capture's streams precedes `end`.
  bool is_joined(const CapturePoint& end) const {
    const std::shared_ptr<Graph> graph = object_of<Graph>(end.capture->graph);
    const std::lock_guard lock(graph->mutex);
    std::vector<bool> precedes(graph->nodes.size());
    for (const CUgraphNode node : end.nodes) precedes[graph->index_of(node)] = true;
    for (std::size_t i = precedes.size(); i-- > 0;) {
      if (!precedes[i]) continue;
      for (const std::size_t earlier : graph->nodes[i].dependencies) precedes[earlier] = true;
    }
    return std::ranges::all_of(ends, [&](const auto& entry) {
      return entry.second.capture != end.capture ||
             std::ranges::all_of(entry.second.nodes,
                                 [&](CUgraphNode node) { return precedes[graph->index_of(node)]; });
    });
  }
};

void add_nodes(CapturePoint& end, std::span<const CUgraphNode> nodes) {
  end.nodes.insert(end.nodes.end(), nodes.begin(), nodes.end());
  std::ranges::sort(end.nodes);
  end.nodes.erase(std::ranges::unique(end.nodes).begin(), end.nodes.end());
}

}  // namespace

std::optional<CapturePoint> capture_point(const BoundStream& bound) {
  if (!CapturedStreams::has_any()) return std::nullopt;
  const CapturedStreams streams;
  const CapturePoint* end = streams.use(bound);
  return end ? std::optional(*end) : std::nullopt;
}

void capture(const BoundStream& bound, NodeWork work) {
  const CapturedStreams streams;
  CapturePoint& end = streams.use_captured(bound);
  end.nodes = {add_node(end.capture->graph, end.nodes, std::move(work))};
}

void capture_launch(const BoundStream& bound, Launch launch, CUfunction,
                    std::span<const CUlaunchAttribute>) {
  capture(bound, std::move(launch));
}

Address capture_allocation(const BoundStream&, std::size_t) {
  throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
}

void capture_free(const BoundStream&, Address) { throw Refusal{CUDA_ERROR_NOT_SUPPORTED}; }

void join_capture(const BoundStream& bound, const CapturePoint& point) {
  const CapturedStreams streams;
  require(!point.capture->has_ended);
  CapturePoint* end = streams.use(bound);
  if (!bound.stream || (end && end->capture != point.capture)) {
    point.capture->is_invalid = true;
    if (end) end->capture->is_invalid = true;
    throw Refusal{end ? CUDA_ERROR_STREAM_CAPTURE_MERGE : CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
  }
  if (end) return add_nodes(*end, point.nodes);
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
  if (!CapturedStreams::has_any()) return;
  CapturedStreams().spoil(
      [&](const Stream& stream, const Capture&) { return stream.context.get() == &context; },
      CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void refuse_captured_event(const CapturePoint& point) {
  const CapturedStreams streams;
  point.capture->is_invalid = true;
  throw Refusal{CUDA_ERROR_CAPTURED_EVENT};
}

void check_unsafe_call() {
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
  std::vector<CUgraph> graphs;
  std::erase_if(CapturedStreams().ends, [&](const auto& entry) {
    const auto& [stream, end] = entry;
    if (stream->context.get() != &context) return false;
    if (!std::exchange(end.capture->has_ended, true)) graphs.push_back(end.capture->graph);
    return true;
  });
  for (const CUgraph graph : graphs) cuGraphDestroy(graph);
}

void cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  require(out(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  std::swap(*mode, thread_capture_mode);
}

void cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  const BoundStream bound = BoundStream::of(handle);
  require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(bound.stream != nullptr, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const CapturedStreams streams;
  require(streams.find(bound) == nullptr, CUDA_ERROR_ILLEGAL_STATE);
  const auto capture =
      std::make_shared<Capture>(Capture{++streams.last_id, mode, nullptr, bound.stream.get()});
  cuGraphCreate(&capture->graph, 0);
  streams.ends.emplace(bound.stream, CapturePoint{capture});
}

void cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  out(graph) = nullptr;
  const BoundStream bound = BoundStream::of(handle);
  std::shared_ptr<Capture> capture;
  CUresult status = CUDA_SUCCESS;
  {
    const CapturedStreams streams;
    const CapturePoint* end = streams.find(bound);
    require(end != nullptr, CUDA_ERROR_ILLEGAL_STATE);
    capture = end->capture;
    require(capture->origin == bound.stream.get(), CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    require(
        capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == this_thread_number(),
        CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    if (!streams.is_joined(*end)) status = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    if (capture->is_invalid) status = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    capture->has_ended = true;
    std::erase_if(streams.ends, [&](const auto& entry) { return entry.second.capture == capture; });
  }
  if (status != CUDA_SUCCESS) cuGraphDestroy(capture->graph);
  require_success(status);
  *graph = capture->graph;
}

void cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, std::uint64_t* id,
                            CUgraph* graph, const CUgraphNode** nodes, std::size_t* count) {
  const BoundStream bound = BoundStream::of(handle);
  out(status) = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!CapturedStreams::has_any()) return;
  const CapturedStreams streams;
  for (const auto& [stream, end] : streams.ends) {
    require(!CapturedStreams::implies(bound, *stream), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  const CapturePoint* end = streams.find(bound);
  if (end == nullptr) return;
  *status = end->capture->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                     : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (id) *id = end->capture->id;
  if (graph) *graph = end->capture->graph;
  if (nodes) *nodes = end->nodes.data();
  if (count) *count = end->nodes.size();
}

void cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  cuStreamGetCaptureInfo(handle, status, nullptr, nullptr, nullptr, nullptr);
}

void cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* nodes, std::size_t count,
                                       unsigned flags) {
  require((nodes != nullptr || count == 0) && flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  const BoundStream bound = BoundStream::of(handle);
  const std::vector<CUgraphNode> given(nodes, nodes + count);  // They may be the stream's own list.
  const CapturedStreams streams;
  CapturePoint& end = streams.use_captured(bound);
  const std::shared_ptr<Graph> graph = object_of<Graph>(end.capture->graph);
  const std::lock_guard lock(graph->mutex);
  for (const CUgraphNode node : given) graph->index_of(node);
  if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) end.nodes.clear();
  add_nodes(end, given);
}

}  // namespace cukiln::cpu
