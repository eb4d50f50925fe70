#include "cpu/api/streams/capture.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "cpu/api/streams/host_work.hpp"
#include "cpu/api/streams/node_work.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"

namespace cukiln::cpu {

struct Capture {
  std::uint64_t id = 0;
  CUstreamCaptureMode mode{};
  CUgraph graph = nullptr;
  const Stream* origin = nullptr;
  bool owns_graph = false;  ///< Otherwise the program gave it.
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
    Ends ends;
    std::uint64_t last_id = 0;
  };

  static State& state() {
    static const Immortal<State> all;
    return *all;
  }

  static inline std::atomic<bool> has_any_ = false;
  const GraphsLock lock_;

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
    const Graph& graph = graph_of(end.capture->graph);
    std::unordered_set<CUgraphNode> preceding(end.nodes.begin(), end.nodes.end());
    for (std::vector<CUgraphNode> unvisited = end.nodes; !unvisited.empty();) {
      const auto node = graph.nodes.find(unvisited.back());
      unvisited.pop_back();
      if (node == graph.nodes.end()) continue;
      for (const auto& [earlier, edge] : node->second.dependencies) {
        if (preceding.insert(earlier).second) unvisited.push_back(earlier);
      }
    }
    return std::ranges::all_of(ends, [&](const auto& entry) {
      return entry.second.capture != end.capture ||
             std::ranges::all_of(entry.second.nodes,
                                 [&](CUgraphNode node) { return preceding.contains(node); });
    });
  }

  /// Returns the capture's streams to running their work. An unwanted graph is destroyed.
  void finish(Capture& capture, bool is_wanted) const {
    capture.has_ended = true;
    const CUgraph graph = capture.graph;
    if (const auto object = find_object<Graph>(graph)) object->is_being_captured = false;
    if (!is_wanted && capture.owns_graph) cuGraphDestroy(graph);
    std::erase_if(ends, [&](const auto& entry) { return entry.second.capture.get() == &capture; });
  }

  void abandon(auto is_abandoned) const {
    std::vector<std::shared_ptr<Capture>> captures;
    for (const auto& [stream, end] : ends) {
      if (is_abandoned(*stream, *end.capture)) captures.push_back(end.capture);
    }
    for (const auto& capture : captures) {
      if (!capture->has_ended) finish(*capture, false);
    }
  }
};

void add_dependencies(CapturePoint& end, const Dependencies& added) {
  std::unordered_set<CUgraphNode> known(end.nodes.begin(), end.nodes.end());
  for (std::size_t i = 0; i < added.nodes.size(); ++i) {
    if (!known.insert(added.nodes[i]).second) continue;
    end.nodes.push_back(added.nodes[i]);
    end.data.push_back(added.edge(i, nullptr).data);
  }
}

/// A point after nodes that the program names, which must be those of the capture's graph.
CapturePoint point_after(CapturePoint point, const Dependencies& added) {
  const Graph& graph = graph_of(point.capture->graph);
  for (const CUgraphNode node : added.nodes) graph.at(node);
  add_dependencies(point, added);
  return point;
}

/// Makes a graph unless it is given one.
void begin_capture(CUstream handle, CUgraph graph, const Dependencies& dependencies,
                   CUstreamCaptureMode mode) {
  const BoundStream bound = BoundStream::of(handle);
  require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(bound.stream != nullptr, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const CapturedStreams streams;
  require(streams.find(bound) == nullptr, CUDA_ERROR_ILLEGAL_STATE);
  const auto capture = std::make_shared<Capture>(
      Capture{++streams.last_id, mode, graph, bound.stream.get(), graph == nullptr});
  if (capture->owns_graph) cuGraphCreate(&capture->graph, 0);
  require(!graph_of(capture->graph).is_being_captured, CUDA_ERROR_ILLEGAL_STATE);
  streams.ends.emplace(bound.stream, point_after({capture}, dependencies));
  graph_of(capture->graph).is_being_captured = true;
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

void cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  begin_capture(handle, nullptr, {}, mode);
}

void cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode* nodes,
                                 const CUgraphEdgeData* data, std::size_t count,
                                 CUstreamCaptureMode mode) {
  require(graph != nullptr);
  begin_capture(handle, graph, {listed(nodes, count), data}, mode);
}

void cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  if (graph) *graph = nullptr;
  const BoundStream bound = BoundStream::of(handle);
  const CapturedStreams streams;
  const CapturePoint* end = streams.find(bound);
  require(end != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  const std::shared_ptr<Capture> capture = end->capture;
  require(capture->origin == bound.stream.get(), CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  require(
      capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == this_thread_number(),
      CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  CUresult status = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  // A body may have been destroyed with the graph that held it.
  if (!capture->is_invalid && find_object<Graph>(capture->graph))
    status = streams.is_joined(*end) ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
  streams.finish(*capture, graph && status == CUDA_SUCCESS);
  require_success(status);
  if (graph) *graph = capture->graph;
}

void cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, std::uint64_t* id,
                               CUgraph* graph, const CUgraphNode** nodes,
                               const CUgraphEdgeData** data, std::size_t* count) {
  const BoundStream bound = BoundStream::of(handle);
  require(nodes || !data);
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
  const auto is_plain = [](const CUgraphEdgeData& edge) { return edge == CUgraphEdgeData{}; };
  require(!nodes || data || std::ranges::all_of(end->data, is_plain), CUDA_ERROR_LOSSY_QUERY);
  if (id) *id = end->capture->id;
  if (graph) *graph = end->capture->graph;
  if (nodes) *nodes = end->nodes.data();
  if (data) *data = end->data.data();
  if (count) *count = end->nodes.size();
}

void cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, std::uint64_t* id,
                            CUgraph* graph, const CUgraphNode** nodes, std::size_t* count) {
  cuStreamGetCaptureInfo_v3(handle, status, id, graph, nodes, nullptr, count);
}

void cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  cuStreamGetCaptureInfo(handle, status, nullptr, nullptr, nullptr, nullptr);
}

void cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode* nodes,
                                          const CUgraphEdgeData* data, std::size_t count,
                                          unsigned flags) {
  require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  const BoundStream bound = BoundStream::of(handle);
  const CapturedStreams streams;
  CapturePoint& end = streams.use_captured(bound);
  end = point_after(flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES ? CapturePoint{end.capture} : end,
                    {listed(nodes, count), data});
}

void cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* nodes, std::size_t count,
                                       unsigned flags) {
  cuStreamUpdateCaptureDependencies_v2(handle, nodes, nullptr, count, flags);
}

}  // namespace cukiln::cpu
