#include <cukiln/graph.hpp>

#include <algorithm>

#include "runtime/context.hpp"
#include "runtime/recording.hpp"
#include "support/profiler.hpp"

namespace cukiln {
namespace runtime {
namespace {

/// A launch in the driver's form, valid as long as the step.
struct LaunchView : driver::LaunchNode {
  explicit LaunchView(const LaunchStep& step)
      : LaunchNode{step.function, step.grid, step.block, step.shared_bytes} {
    for (const std::string& argument : step.arguments)
      addresses.push_back(const_cast<char*>(argument.data()));
    parameters = addresses.data();
  }

  std::vector<void*> addresses;
};

/// Whether the driver can make one step of the other in place.
bool can_become(const Step& step, const Step& other) {
  const auto *launch = std::get_if<LaunchStep>(&step), *changed = std::get_if<LaunchStep>(&other);
  if (launch == nullptr || changed == nullptr) return step == other;
  return launch->function == changed->function && launch->attributes == changed->attributes;
}

}  // namespace

/// The driver's graph of some steps. Its calls need the context to be current.
class Replay {
 public:
  Replay(const Connection& connection, const std::vector<Step>& steps) : Replay(connection) {
    check(table_.graph_create(&graph_, 0));
    for (const Step& step : steps) {
      const driver::Node* before = nodes_.empty() ? nullptr : &nodes_.back();
      nodes_.push_back(
          std::visit([&](const auto& kind) { return add(kind, before, before ? 1 : 0); }, step));
    }
    check(table_.graph_instantiate(&native_, graph_, 0));
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() {
    connection_.quietly([&] {
      const Status status = native_ == nullptr ? Status::success : table_.replay_destroy(native_);
      if (graph_ != nullptr) connection_.check(table_.graph_destroy(graph_), "destroy a graph");
      connection_.check(status, "destroy a graph");
    });
  }

  bool try_set(std::size_t index, const LaunchStep& step) const {
    const LaunchView view(step);
    return table_.replay_set_launch(native_, nodes_[index], &view) == Status::success;
  }

  void launch(const Queue& queue) const {
    connection_.check(table_.replay_launch(native_, queue.native()), "launch a graph");
  }

 private:
  // The other constructor delegates to this one, so that the destructor runs if it throws.
  explicit Replay(const Connection& connection)
      : connection_(connection), table_(connection.table) {}

  void check(Status status) const { connection_.check(status, "make a graph"); }

  driver::Node add(const LaunchStep& step, const driver::Node* before, std::size_t count) const {
    const LaunchView view(step);
    driver::Node node = nullptr;
    check(table_.graph_add_launch(&node, graph_, before, count, &view));
    for (const driver::LaunchAttribute& attribute : step.attributes) {
      check(table_.graph_set_attribute(node, attribute.id, &attribute.value));
    }
    return node;
  }

  driver::Node add(const driver::RowCopy& copy, const driver::Node* before,
                   std::size_t count) const {
    driver::Node node = nullptr;
    check(table_.graph_add_copy(&node, graph_, before, count, &copy, connection_.native()));
    return node;
  }

  driver::Node add(const driver::FillNode& fill, const driver::Node* before,
                   std::size_t count) const {
    driver::Node node = nullptr;
    check(table_.graph_add_fill(&node, graph_, before, count, &fill, connection_.native()));
    return node;
  }

  const Connection& connection_;
  const driver::Table& table_;
  driver::Graph graph_ = nullptr;
  driver::Replay native_ = nullptr;
  std::vector<driver::Node> nodes_;
};

class GraphState {
 public:
  explicit GraphState(Context& context) : context_(context.shared_from_this()) {}

  void update(const Graph::Body& body) {
    Plan plan = record(body);  // In the end it holds the old one, which goes outside the lock.
    const Context::Current current(*context_);
    const std::lock_guard lock(mutex_);
    if (!try_in_place(plan.steps)) {
      mark_last_launch();
      replay_ = std::make_unique<Replay>(*context_, plan.steps);
    }
    std::swap(plan_, plan);
  }

  void launch(const Stream& stream) {
    const Queue& queue = context_->queue_for(stream);
    const Context::Current current(*context_);
    const std::lock_guard lock(mutex_);
    for (const auto& [usage, owner] : plan_.held) usage->note(queue, context_->streams);
    if (queue.recording) {
      for (const Step& step : plan_.steps) queue.recording->add(step);
      return;
    }
    if (!replay_) replay_ = std::make_unique<Replay>(*context_, plan_.steps);
    const ProfilerRange range("launch", "graph");
    if (earlier_launches_) queue.follow(*earlier_launches_);
    replay_->launch(queue);
    if (plan_.steps.empty()) return;
    earlier_launches_.reset();
    last_queue_ = queue.id;
  }

  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return plan_.steps.size();
  }

 private:
  Plan record(const Graph::Body& body) const {
    if (!body) throw ArgumentError("the graph's body is empty");
    const auto recording = std::make_shared<Recording>();
    const auto queue = std::make_shared<const Queue>(*context_, recording);
    try {
      body(detail::Access::make<Stream>(std::make_shared<const StreamLease>(context_, queue)));
    } catch (...) {
      recording->end();
      throw;
    }
    return recording->end();
  }

  /// The driver keeps the launches of one Replay in order, but not those of the next with them.
  void mark_last_launch() {
    if (const SharedQueue queue = context_->streams.find(last_queue_)) {
      earlier_launches_.emplace(*queue);
    }
    last_queue_ = 0;
  }

  bool try_in_place(const std::vector<Step>& steps) {
    if (!replay_ || !std::ranges::equal(plan_.steps, steps, can_become)) return false;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i] == plan_.steps[i] || replay_->try_set(i, std::get<LaunchStep>(steps[i])))
        continue;
      replay_.reset();  // It is now part old, part new.
      return false;
    }
    return true;
  }

  const std::shared_ptr<Context> context_;
  std::mutex mutex_;
  Plan plan_;
  std::unique_ptr<Replay> replay_;
  std::uint64_t last_queue_ = 0;
  std::optional<Marker> earlier_launches_;
};

}  // namespace runtime

Graph::Graph(const Device& device, const Body& body)
    : state_(std::make_shared<runtime::GraphState>(runtime::state_of(device))) {
  update(body);
}

void Graph::launch(const Stream& stream) const { runtime::state_of(*this).launch(stream); }

void Graph::update(const Body& body) const { runtime::state_of(*this).update(body); }

std::size_t Graph::size() const { return runtime::state_of(*this).size(); }

}  // namespace cukiln
