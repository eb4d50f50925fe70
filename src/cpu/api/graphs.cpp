// Graphs. A node's dependencies are added before it, so running the nodes in that order keeps them.

#include <algorithm>
#include <functional>
#include <mutex>
#include <span>
#include <variant>

#include "cpu/api/work.hpp"
#include "cpu/execute/grid.hpp"

namespace cukiln::cpu {
namespace graph_api {
namespace {

using Work = std::variant<Launch, driver::RowCopy, driver::FillNode>;

struct Step {
  driver::Node node = nullptr;
  Work work;
};

struct Steps {
  std::mutex mutex;
  std::vector<Step> list;  // In the order of the nodes' handles, which only grow.

  Work& work_of(driver::Node node) {
    const auto found = std::ranges::lower_bound(list, node, {}, &Step::node);
    require(found != list.end() && found->node == node);
    return found->work;
  }

  Launch& launch_of(driver::Node node) {
    Launch* launch = std::get_if<Launch>(&work_of(node));
    require(launch != nullptr);
    return *launch;
  }
};

struct Graph : Steps {};
struct Replay : Steps {
  TaskPointer last;  // The end of its latest launch, which the next follows on whatever stream.
};

struct GraphNode {
  driver::Graph graph = nullptr;
};

Launch launch_from(const driver::LaunchNode* node, bool is_cooperative) {
  require(node != nullptr);
  Launch launch = describe_launch(node->function, node->grid, node->block, node->shared_bytes,
                                  node->parameters, nullptr);
  launch.is_cooperative = is_cooperative;
  require_success(launch.validate());
  return launch;
}

TaskSpan prepare(const std::shared_ptr<Context>& context, const Work& work) {
  if (const Launch* launch = std::get_if<Launch>(&work)) return prepare_grid(*launch);
  const auto* copy = std::get_if<driver::RowCopy>(&work);
  const TaskPointer task = copy ? prepare_row_copy(context, *copy).task
                                : prepare_fill(context, std::get<driver::FillNode>(work));
  return {task, task};
}

void create(driver::Graph* handle, unsigned flags) {
  require(flags == 0);
  give_handle(handle, std::make_shared<Graph>(), nullptr);
}

void destroy(driver::Graph handle) {
  handles::remove_all_of(take_object<Graph>(handle, Status::invalid_value).get());
}

void add(driver::Node* node, driver::Graph handle, const driver::Node* dependencies,
         std::size_t count, Work work) {
  require(dependencies != nullptr || count == 0);
  const std::shared_ptr<Graph> graph = object_of<Graph>(handle, Status::invalid_value);
  const std::lock_guard lock(graph->mutex);
  for (const driver::Node earlier : std::span(dependencies, count)) {
    require(object_of<GraphNode>(earlier, Status::invalid_value)->graph == handle);
  }
  give_handle(node, std::make_shared<GraphNode>(GraphNode{handle}), graph.get());
  graph->list.push_back({*node, std::move(work)});
}

void add_launch(driver::Node* node, driver::Graph graph, const driver::Node* dependencies,
                std::size_t count, const driver::LaunchNode* launch) {
  add(node, graph, dependencies, count, launch_from(launch, false));
}

template <class Transfer>
void add_transfer(driver::Node* node, driver::Graph graph, const driver::Node* dependencies,
                  std::size_t count, const Transfer* transfer, driver::Context context) {
  require(transfer != nullptr);
  prepare(object_of<Context>(context, Status::invalid_context), *transfer);  // Checks it.
  add(node, graph, dependencies, count, *transfer);
}

void set_attribute(driver::Node node, driver::LaunchAttributeId id,
                   const driver::LaunchAttributeValue* value) {
  require(value != nullptr);
  const std::shared_ptr<Graph> graph = object_of<Graph>(
      object_of<GraphNode>(node, Status::invalid_value)->graph, Status::invalid_value);
  const std::lock_guard lock(graph->mutex);
  Launch changed = graph->launch_of(node);
  apply_attribute(changed, id, *value);
  require_success(changed.validate());
  graph->launch_of(node) = std::move(changed);
}

void instantiate(driver::Replay* handle, driver::Graph graph_handle, unsigned long long flags) {
  require(flags == 0);
  const std::shared_ptr<Graph> graph = object_of<Graph>(graph_handle, Status::invalid_value);
  const auto replay = std::make_shared<Replay>();
  const std::lock_guard lock(graph->mutex);
  replay->list = graph->list;
  give_handle(handle, replay, healthy_context().get());
}

void set_launch(driver::Replay handle, driver::Node node, const driver::LaunchNode* changed) {
  const std::shared_ptr<Replay> replay = object_of<Replay>(handle, Status::invalid_value);
  const std::lock_guard lock(replay->mutex);
  Launch& launch = replay->launch_of(node);
  launch = launch_from(changed, launch.is_cooperative);
}

// Each replay gets tasks of its own, so a later change, or the replay's end, leaves it alone.
void launch_replay(driver::Replay handle, driver::Stream stream) {
  const std::shared_ptr<Replay> replay = object_of<Replay>(handle, Status::invalid_value);
  const Queue queue = Queue::of(stream);
  const std::lock_guard lock(replay->mutex);
  std::vector<TaskSpan> parts;
  parts.reserve(replay->list.size());
  for (const Step& step : replay->list) parts.push_back(prepare(queue.context, step.work));
  if (parts.empty()) return;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    parts[i].first->follow(parts[i - 1].last);
    parts[i].first->submit();
  }
  parts.front().first->follow(std::exchange(replay->last, parts.back().last));
  queue.context->enqueue(queue.stream, {parts.front().first, parts.back().last});
}

void destroy_replay(driver::Replay handle) { take_object<Replay>(handle, Status::invalid_value); }

}  // namespace
}  // namespace graph_api

void add_graph_entries(driver::Table& table) {
  table.graph_create = entry<graph_api::create>;
  table.graph_destroy = entry<graph_api::destroy>;
  table.graph_add_launch = entry<graph_api::add_launch>;
  table.graph_add_copy = entry<graph_api::add_transfer<driver::RowCopy>>;
  table.graph_add_fill = entry<graph_api::add_transfer<driver::FillNode>>;
  table.graph_set_attribute = entry<graph_api::set_attribute>;
  table.graph_instantiate = entry<graph_api::instantiate>;
  table.replay_set_launch = entry<graph_api::set_launch>;
  table.replay_launch = entry<graph_api::launch_replay>;
  table.replay_destroy = entry<graph_api::destroy_replay>;
}

}  // namespace cukiln::cpu
