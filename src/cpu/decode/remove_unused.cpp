#include <unordered_map>

#include "cpu/decode/passes.hpp"

namespace cukiln::cpu {

// Removes pure steps with unused results. Runs backwards, so their producers are removed too.
void remove_unused_steps(Routine& routine, const std::vector<ValueInfo>& values) {
  std::unordered_map<u32, unsigned> reads;
  for (const Label label : routine.order) {
    const BasicBlock& block = routine.blocks[label];
    if (block.condition) ++reads[block.condition.index];
    for (const Step& step : block.steps) {
      for (const Value source : step.sources) ++reads[source.index];
    }
  }
  for (std::size_t i = routine.order.size(); i-- > 0;) {
    std::vector<Step>& steps = routine.blocks[routine.order[i]].steps;
    for (std::size_t n = steps.size(); n-- > 0;) {
      Step& step = steps[n];
      if (!step.is_pure) continue;
      const u32 result = step.results[0].index;
      if (values[result].home != Home::routine || reads[result] > 0) continue;
      for (const Value source : step.sources) --reads[source.index];
      step.run = nullptr;
    }
    std::erase_if(steps, [](const Step& step) { return step.run == nullptr; });
  }
}

}  // namespace cukiln::cpu
