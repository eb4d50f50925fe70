#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "driver/api.hpp"

namespace cukiln::cpu {

/// The variable of a graph's conditional node, which kernels set by its handle.
class Condition {
 public:
  /// `initial` is assigned as each launch of the graph begins.
  static std::shared_ptr<Condition> make(std::optional<unsigned> initial);
  /// Null once no graph has it, and no launch of one.
  static std::shared_ptr<Condition> find(CUgraphConditionalHandle handle);

  Condition(CUgraphConditionalHandle its_handle, std::optional<unsigned> its_initial)
      : handle(its_handle), initial(its_initial) {}
  ~Condition();

  const CUgraphConditionalHandle handle;
  const std::optional<unsigned> initial;
  std::atomic<unsigned> value = 0;
  bool has_node = false;  ///< A condition belongs to one conditional node.
};

}  // namespace cukiln::cpu
