#pragma once

#include <cukiln/stream.hpp>

#include <cstddef>
#include <functional>
#include <memory>

namespace cukiln {

namespace runtime {
class GraphState;
}

/// Work that is recorded once and replayed at a fraction of the cost. It keeps alive the buffers
/// and kernels that it uses. Copies are the same graph.
///
///     const auto steps = [&](const ck::Stream& stream) {
///       for (int i = 0; i < 100; ++i) relax.launch(ck::cover(n, stream), grid, factor, n);
///     };
///     ck::Graph graph(device, steps);
///     graph.launch();
///     factor = 0.5f;
///     graph.update(steps);
class Graph {
 public:
  /// Gives work to the stream: launches, lambdas, fills, copies and other graphs.
  using Body = std::function<void(const Stream&)>;

  /// Calls `body` with a stream that records work instead of running it. Other work in `body` runs
  /// at once. An upload from ordinary memory records its current values; an upload from a
  /// HostBuffer of this device reads it at each replay. A download must go to such a HostBuffer.
  Graph(const Device& device, const Body& body);

  /// Queues the work, in the order in which it was recorded, and after the graph's earlier
  /// launches on any stream.
  void launch(const Stream& stream = {}) const;

  /// Records anew, for later launches. It is cheap where only launches' arguments, grids and blocks
  /// differ. If `body` throws, the graph stays as it was.
  void update(const Body& body) const;

  /// The number of launches, copies and fills.
  std::size_t size() const;

 private:
  friend struct detail::Access;

  std::shared_ptr<runtime::GraphState> state_;
};

}  // namespace cukiln
