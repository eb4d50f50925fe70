#include "ptx/locations.hpp"

#include "support/format.hpp"

namespace cukiln::ptx {

std::string SourceLine::text() const { return formatted("{}:{}", file, line); }

std::vector<SourceLine> source_lines(const Module& module, const Function& function,
                                     const Instruction& instruction) {
  std::vector<SourceLine> lines;
  for (Index i = instruction.location; i != no_index; i = function.locations[i].inlined_at) {
    const Location& location = function.locations[i];
    const auto file = module.files.find(location.file);
    if (file == module.files.end() || location.line == 0) continue;
    lines.push_back({file->second, static_cast<int>(location.line)});
  }
  return lines;
}

std::span<const SourceLine>::iterator own_line(std::span<const SourceLine> lines) {
  return std::ranges::find(lines, lines.back().file, &SourceLine::file);
}

const Function* function_at(const Module& module, int line) {
  const auto found = std::ranges::find_if(module.functions, [&](const Function& function) {
    return function.position.line <= line && line <= function.body_end.line;
  });
  return found == module.functions.end() ? nullptr : &*found;
}

std::optional<SourceLine> source_line_at(const Module& module, const Function& function, int line) {
  // The assembler reports the last line of a multi-line instruction.
  const Instruction* found = nullptr;
  for (const Instruction& instruction : function.instructions) {
    if (!is_executable(instruction.opcode)) continue;
    if (found != nullptr && instruction.position.line > line) break;
    found = &instruction;
  }
  if (found == nullptr) return std::nullopt;
  const std::vector<SourceLine> lines = source_lines(module, function, *found);
  return lines.empty() ? std::nullopt : std::optional(*own_line(lines));
}

}  // namespace cukiln::ptx
