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

  /// Calls `body` with a stream that records its work and runs none. What `body` does without that
  /// stream happens at once. An upload of ordinary memory is recorded with the values that it has
  /// now, and one of the device's HostBuffer reads it at each replay; a download needs the latter.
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
