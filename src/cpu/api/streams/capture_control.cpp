// The calls that begin, inspect, redirect and end a capture.

#include <algorithm>
#include <unordered_set>

#include "cpu/api/streams/captured_streams.hpp"

namespace cukiln::cpu {
namespace {

/// Whether the work of all the capture's streams precedes `end`.
bool is_joined(const CapturedStreams& streams, const CapturePoint& end) {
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
  return std::ranges::all_of(streams.ends, [&](const auto& entry) {
    return entry.second.capture != end.capture ||
           std::ranges::all_of(entry.second.nodes,
                               [&](CUgraphNode node) { return preceding.contains(node); });
  });
}

/// How the capture that `end` is the end of has gone.
CUresult outcome_of(const CapturedStreams& streams, const CapturePoint& end) {
  const Capture& capture = *end.capture;
  if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != this_thread_number())
    return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
  // A body may have been destroyed with the graph that held it.
  if (capture.is_invalid || !find_object<Graph>(capture.graph))
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  return is_joined(streams, end) ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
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
  if (capture->origin != bound.stream.get()) {
    capture->is_invalid = true;
    throw Refusal{CUDA_ERROR_STREAM_CAPTURE_UNMATCHED};
  }
  const CUresult status = outcome_of(streams, *end);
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
