#include <cukiln/inspect.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "console.hpp"

namespace cukiln::cli {
namespace {

void print_names(const char* what, const std::vector<std::string>& names) {
  for (const std::string& name : names) print_line(fmt::format("  {:<9}{}", what, name));
}

void print_kernel(const Signature& kernel) {
  print_line(fmt::format("  {:<9}{}", "kernel", painted(to_string(kernel), Colour::bold)));
  std::vector<std::string> facts;
  if (kernel.symbol != kernel.name) facts.push_back(kernel.symbol);
  if (kernel.registers != 0) facts.push_back(fmt::format("{} registers", kernel.registers));
  if (kernel.shared_bytes != 0) facts.push_back(show_bytes(kernel.shared_bytes) + " shared");
  if (kernel.required_block[0] != 0) {
    facts.push_back(fmt::format("needs --block {}", fmt::join(kernel.required_block, ",")));
  }
  if (kernel.grid_cluster[0] != 0) {
    facts.push_back(
        fmt::format("--grid counts clusters of {} blocks", fmt::join(kernel.grid_cluster, ",")));
  }
  if (!facts.empty()) print_line(fmt::format("  {:<9}{}", "", fmt::join(facts, ", ")));
}

}  // namespace

void execute(const InspectCommand& command) {
  for (const Input& input : command.sources.inputs()) {
    const Inspection found = inspect(input, Target(command.target), command.sources.all_options());
    print_line(fmt::format("{} is {}", painted(input.name(), Colour::bold), to_string(found.kind)));
    for (const CodeInfo& code : found.code) {
      print_line(fmt::format("{}: {}{}{}", code.name, to_string(code.kind),
                             code.target.empty() ? "" : " for ", code.target));
      for (const Signature& kernel : code.kernels) print_kernel(kernel);
      print_names("function", code.functions);
      print_names("variable", code.variables);
      print_names("imports", code.imports);
    }
    print_names("template", found.templates);
  }
}

}  // namespace cukiln::cli
