#include "cpu/graph/tasks.hpp"

#include <unordered_map>

#include "cpu/api/streams/event.hpp"
#include "cpu/api/streams/host_work.hpp"
#include "cpu/api/work.hpp"
#include "cpu/execute/grid.hpp"
#include "cpu/schedule/workers.hpp"

namespace cukiln::cpu {
namespace {

struct Branches {
  GraphLaunch launch;
  Subgraphs subgraphs;

  bool is_loop() const { return subgraphs.type == CU_GRAPH_COND_TYPE_WHILE; }

  /// The body that the condition selects now, or null.
  const Graph* chosen() const {
    const unsigned value = subgraphs.condition->value;
    const unsigned index = subgraphs.type == CU_GRAPH_COND_TYPE_SWITCH ? value : value == 0;
    return index < subgraphs.bodies.size() ? subgraphs.bodies[index].get() : nullptr;
  }
};

/// Decides which of a conditional node's bodies runs next. It is a job, so that a loop's turns do
/// not nest on a thread's stack.
struct Turn final : Job {
  Turn(std::shared_ptr<const Branches> its_branches, TaskPointer its_node)
      : branches(std::move(its_branches)), node(std::move(its_node)) {}

  std::shared_ptr<const Branches> branches;
  TaskPointer node;

  bool step() override {
    if (!try_start_body()) node->finish();
    return false;
  }

  bool try_start_body() const {
    Context& context = *branches->launch.context;
    const Graph* chosen = branches->chosen();
    if (context.is_stopped() || !chosen) return false;
    TaskSpan body;
    try {
      body = prepare_graph(*chosen, branches->launch);
    } catch (const Refusal&) {
      context.poison({CUDA_ERROR_ILLEGAL_ADDRESS,
                      "use after free: a buffer was freed before a graph that uses it ran"});
      return false;
    } catch (const std::bad_alloc&) {
      context.poison({CUDA_ERROR_LAUNCH_FAILED, "the host ran out of memory in a graph"});
      return false;
    }
    const auto end = std::make_shared<Task>([turn = *this](const TaskPointer& task) {
      turn.node->follow(task->precedence());
      if (turn.branches->is_loop()) {
        run_on_worker(std::make_unique<Turn>(turn));
      } else {
        turn.node->finish();
      }
      return true;
    });
    end->follow(body.last);
    end->submit();
    body.first->follow(node->precedence());
    body.first->submit();
    return true;
  }
};

class Preparer {
 public:
  explicit Preparer(const GraphLaunch& launch) : launch_(launch) {}

  TaskSpan prepare(const Graph& graph) {
    std::unordered_map<CUgraphNode, TaskSpan> parts;
    for (const CUgraphNode handle : graph.order) {
      const GraphNode& node = graph.at(handle);
      parts[handle] = node.is_enabled ? std::visit(*this, node.work) : (*this)(NoWork{});
    }
    const auto first = std::make_shared<Task>([all = graph.conditions](const TaskPointer&) {
      for (const auto& condition : all) {
        if (condition->initial) condition->value = *condition->initial;
      }
      return true;
    });
    const auto last =
        std::make_shared<Task>([kept = std::pair(graph.conditions, graph.user_objects)](
                                   const TaskPointer&) { return true; });
    last->follow(first);
    for (const auto& [handle, node] : graph.nodes) {
      const TaskSpan& part = parts[handle];
      if (node.dependencies.empty()) part.first->follow(first);
      for (const auto& [earlier, edge] : node.dependencies) part.first->follow(parts[earlier].last);
      if (node.dependents.empty()) last->follow(part.last);
      part.first->submit();
    }
    last->submit();
    return {first, last};
  }

  /// Makes the tasks that were put off, in the order of their nodes.
  void commit() const {
    for (const auto& [place, make_task] : put_off_) {
      const TaskPointer task = make_task();
      task->follow(place.first);
      place.last->follow(task);
      task->submit();
    }
  }

  TaskSpan operator()(NoWork) const { return alone(std::make_shared<Task>()); }
  TaskSpan operator()(const KernelWork& kernel) const {
    Launch launch = kernel.launch;
    launch.priority = launch_.priority.value_or(launch.priority);
    return prepare_grid(std::move(launch));
  }
  TaskSpan operator()(const CUDA_MEMCPY3D& copy) const {
    return alone(prepare_copy(launch_.context, copy).task);
  }
  TaskSpan operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const {
    return alone(prepare_fill(launch_.context, fill));
  }
  TaskSpan operator()(const CUDA_HOST_NODE_PARAMS& call) const {
    return alone(prepare_call(launch_.context, call));
  }
  TaskSpan operator()(const MemoryOperations& batch) const {
    return alone(prepare_operations(launch_.context, batch.operations));
  }
  TaskSpan operator()(const Subgraphs& subgraphs) {
    if (!subgraphs.condition) return prepare(*subgraphs.bodies.front());
    const auto branches = std::make_shared<const Branches>(Branches{launch_, subgraphs});
    return alone(std::make_shared<Task>([branches](const TaskPointer& task) {
      run_on_worker(std::make_unique<Turn>(branches, task));
      return false;
    }));
  }
  TaskSpan operator()(const RecordWork& work) {
    return put_off([&work] {
      TaskPointer marker = work.event->make_marker();
      work.event->set_record({marker});
      return marker;
    });
  }
  TaskSpan operator()(const WaitWork& work) {
    return put_off([&work] { return work.event->make_wait(work.event->record().marker); });
  }
  TaskSpan operator()(const AllocationWork& work) {
    return put_off([&work] { return work.memory->allocate_task(); });
  }
  TaskSpan operator()(const FreeWork& work) {
    return put_off([&work] { return work.memory->free_task(); });
  }

 private:
  static TaskSpan alone(const TaskPointer& task) { return {task, task}; }

  /// Holds the place of a task whose making has effects, while the launch may still be refused.
  TaskSpan put_off(std::function<TaskPointer()> make_task) {
    TaskSpan place{std::make_shared<Task>(), std::make_shared<Task>()};
    place.last->follow(place.first);
    place.last->submit();
    put_off_.emplace_back(place, std::move(make_task));
    return place;
  }

  const GraphLaunch& launch_;
  std::vector<std::pair<TaskSpan, std::function<TaskPointer()>>> put_off_;
};

}  // namespace

TaskSpan prepare_graph(const Graph& graph, const GraphLaunch& launch,
                       std::span<const std::shared_ptr<GraphAllocation>> unfreed) {
  Preparer preparer(launch);
  TaskSpan work = preparer.prepare(graph);
  for (const auto& memory : unfreed) {
    const TaskPointer release = memory->free_task();
    work.first->follow(release);
    std::exchange(work.first, release)->submit();
  }
  preparer.commit();
  return work;
}

}  // namespace cukiln::cpu
