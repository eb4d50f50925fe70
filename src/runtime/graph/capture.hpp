#pragma once

#include <cukiln/launch.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "driver/api.hpp"

namespace cukiln::runtime {

class Usage;

/// A launch with its own copy of the arguments.
struct LaunchStep {
  CUfunction function = nullptr;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared_bytes = 0;
  std::vector<CUlaunchAttribute> attributes;
  std::vector<std::string> arguments;

  bool operator==(const LaunchStep&) const = default;
};

using Step = std::variant<LaunchStep, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS>;

/// The work of a graph, and all that it uses.
struct Plan {
  std::vector<Step> steps;
  std::map<Usage*, std::shared_ptr<const void>> held;
};

/// What a graph's stream does with its work. cukiln keeps this list itself, because the driver's
/// capture of a stream is spoilt by any thread that waits for the device meanwhile.
class Capture {
 public:
  // These throw ArgumentError once it has ended.
  void add(Step step);
  void hold(Usage& usage, const std::shared_ptr<const void>& owner);

  Plan end();

 private:
  Plan& open_plan();

  std::mutex mutex_;
  std::optional<Plan> plan_{std::in_place};
};

}  // namespace cukiln::runtime
