#include "cpu/process.hpp"

#include "cpu/api/handles.hpp"

namespace cukiln::cpu {

Process& process() {
  static constinit Process settings;
  return settings;
}

std::vector<std::shared_ptr<Context>> live_contexts() {
  std::vector<std::shared_ptr<Context>> contexts;
  for (const std::shared_ptr<void>& object : handles::all(&handles::kind<Context>)) {
    contexts.push_back(std::static_pointer_cast<Context>(object));
  }
  return contexts;
}

}  // namespace cukiln::cpu
