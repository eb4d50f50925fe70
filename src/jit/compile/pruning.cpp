#include "jit/compile/pruning.hpp"

#include "image/program.hpp"
#include "ptx/interface.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {

std::string without_unused_constants(const std::string& ptx, const std::string& name) {
  std::vector<std::string_view> lines = split(ptx, '\n');
  for (const ptx::Interface::Variable& variable : ptx::read_interface(ptx, name).variables) {
    if (variable.is_referenced || !image::is_from_toolkit(variable.name)) continue;
    std::string_view& line = lines.at(variable.line - 1);
    const bool stands_alone = line.starts_with('.') && line.find(';') == line.size() - 1;
    if (stands_alone && contains(line, variable.name)) line = {};
  }
  return joined(lines, "\n");
}

}  // namespace cukiln::jit
