#include "jit/link/partial_link.hpp"

#include <algorithm>

#include "image/source_locations.hpp"
#include "jit/diagnostics.hpp"
#include "ptx/parse.hpp"
#include "ptx/print.hpp"
#include "ptx/rewrite.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

bool is_local(const ptx::Variable& variable) { return variable.linkage == ptx::Linkage::local; }

bool is_local(const ptx::Function& function) {
  return function.linkage == ptx::Linkage::local &&
         (function.has_body || function.alias_of != ptx::no_index);
}

}  // namespace

void PartialLink::leave_out(const Undefined& undefined) {
  if (!read_members()) throw undefined.error;
  for (const auto& [symbol, problem] : undefined.problems) {
    const auto found = uses_.find({shared_by_all, symbol});
    if (found == uses_.end()) continue;
    for (const Use& use : found->second) {
      // A stub must have the prototype, which only PTX shows.
      if (use.line == 0) throw undefined.error;
      spread(use.user, {problem, use.member, use.line});
    }
  }
  refuse_kernels(undefined.error);
  for (std::size_t i = 0; i < members_.size() && !target_.is_ptx_only(); ++i)
    add_stubs(i, undefined);
}

void PartialLink::leave_out(const BuildError& assembler_error) {
  const ErrorDetails& details = assembler_error.details();
  const BuildError error = image::with_source_locations(assembler_error, units_of(members_));
  const auto is_blamed = [&](const Member& member) { return member.unit->name == details.file; };
  if (details.line == 0 || std::ranges::count_if(members_, is_blamed) != 1 || !read_members()) {
    throw error;
  }
  const std::size_t member = std::ranges::find_if(members_, is_blamed) - members_.begin();
  const image::Unit& unit = *members_[member].unit;
  bool has_new_trap = false;
  for (const std::string_view entry : split(details.log, '\n')) {
    const int line = link_error(unit.name, std::string(entry), {}, {}).details().line;
    const ptx::Function* function = line == 0 ? nullptr : ptx::function_at(modules_[member], line);
    if (function == nullptr || !trapped_[member].insert(function).second) continue;
    has_new_trap = true;
    const std::string place = image::source_line_of(unit, modules_[member], line).text();
    spread({is_local(*function) ? member : shared_by_all, function->name},
           {formatted("{}: error: {}", place, trimmed(entry.substr(entry.find(" : ") + 3))), member,
            line});
  }
  if (!has_new_trap) throw error;
  refuse_kernels(error);
}

std::vector<Member> PartialLink::members() const {
  std::vector<Member> all = members_;
  for (const auto& [member, functions] : trapped_) {
    image::Unit unit = *all[member].unit;
    unit.ptx = ptx::with_traps(unit.ptx, {functions.begin(), functions.end()});
    all[member].unit = image::seal(std::move(unit));
  }
  all.insert(all.end(), stubs_.begin(), stubs_.end());
  return all;
}

/// Parses the members and builds the use graph. Returns false for LTO IR or unparsable PTX.
bool PartialLink::read_members() {
  if (!modules_.empty()) return true;
  if (std::ranges::any_of(members_, &image::Unit::is_opaque, &Member::unit)) return false;
  std::vector<ptx::Module> modules;
  try {
    for (const Member& member : members_) {
      const image::Unit& unit = *member.unit;
      modules.push_back(unit.ptx.empty() ? ptx::Module()
                                         : ptx::parse_leniently(unit.ptx, unit.name));
    }
  } catch (const BuildError&) {
    return false;
  }
  modules_ = std::move(modules);
  for (std::size_t i = 0; i < members_.size(); ++i) add_uses(i);
  return true;
}

void PartialLink::add_uses(std::size_t member) {
  const ptx::Module& module = modules_[member];
  const auto node_of = [&](const auto& entity) {
    return Node(is_local(entity) ? member : shared_by_all, entity.name);
  };
  const auto add = [&](const auto& user) {
    for (const auto& [target, line] : references_of(user)) {
      const Node used = target.kind == ptx::Operand::Kind::function
                            ? node_of(module.functions[target.index])
                            : node_of(module.variables[target.index]);
      uses_[used].push_back({node_of(user), member, line});
    }
  };
  std::ranges::for_each(module.functions, add);
  std::ranges::for_each(module.variables, add);
  if (!members_[member].unit->ptx.empty()) return;

  // In machine code, each definition is taken to use every import.
  const Node whole{member, {}};
  for (const image::Symbol& symbol : members_[member].unit->symbols) {
    using enum image::Symbol::Binding;
    const Node node{symbol.binding == local ? member : shared_by_all, symbol.name};
    const bool is_import = symbol.binding == undefined;
    uses_[is_import ? node : whole].push_back({is_import ? whole : node, member});
  }
}

void PartialLink::spread(const Node& start, Cause cause) {
  const Cause* kept = &causes_.emplace_back(std::move(cause));
  for (std::vector<Node> pending{start}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (!spoiled_.emplace(node, kept).second) continue;
    for (const Use& use : uses_[node]) pending.push_back(use.user);
  }
}

void PartialLink::refuse_kernels(const BuildError& error) {
  refusals_.clear();
  bool has_usable_kernel = false;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    for (const Signature& kernel : members_[member].unit->kernels) {
      auto found = spoiled_.find({member, kernel.symbol});
      if (found == spoiled_.end()) found = spoiled_.find({shared_by_all, kernel.symbol});
      if (found == spoiled_.end()) {
        has_usable_kernel |= !image::is_from_toolkit(kernel.symbol);
        continue;
      }
      const Cause& cause = *found->second;
      const ptx::SourceLine place =
          image::source_line_of(*members_[cause.member].unit, modules_[cause.member], cause.line);
      refusals_.push_back({kernel.symbol, cause.problem,
                           formatted("kernel {} reaches that at {}", kernel.name, place.text()),
                           place.file, place.line});
    }
  }

  const auto fail = [&](const image::Refusal& refusal) {
    ErrorDetails details = error.details();
    if (details.line == 0)
      std::tie(details.file, details.line) = std::tie(refusal.file, refusal.line);
    const bool is_listed = contains(error.what(), refusal.problem);
    throw BuildError(
        formatted("{}{}\n  {}", error.what(), is_listed ? "" : '\n' + refusal.problem, refusal.use),
        std::move(details));
  };
  const auto program = image::make_program(target_, true, units_of(members_), nullptr, refusals_);
  const auto& index = program->kernel_index.get(program->kernels, program->units);
  for (const std::string& name : wanted_) {
    const image::Matches matches = index.find(name);
    const image::Refusal* refusal =
        matches.size() == 1 ? program->refusal_of(*matches[0]) : nullptr;
    if (refusal != nullptr) fail(*refusal);
  }
  if (has_usable_kernel) return;
  if (refusals_.empty()) throw error;
  fail(refusals_[0]);
}

/// Stubs are weak, since several members may declare the same symbol.
void PartialLink::add_stubs(std::size_t member, const Undefined& undefined) {
  const ptx::Module& module = modules_[member];
  ptx::Module stubs{.version = module.version, .target = module.target};
  for (const ptx::Function& declared : module.functions) {
    if (declared.has_body || !undefined.problems.contains(declared.name)) continue;
    ptx::Function& function = stubs.functions.emplace_back(declared);
    function.linkage = ptx::Linkage::weak;
    function.has_body = true;
    function.append({.opcode = ptx::Opcode::trap}, {});
  }
  for (const ptx::Variable& declared : module.variables) {
    if (declared.linkage != ptx::Linkage::external || !undefined.problems.contains(declared.name)) {
      continue;
    }
    ptx::Variable& variable = stubs.variables.emplace_back(declared);
    variable.linkage = ptx::Linkage::weak;
    if (variable.size() == 0 && !variable.dimensions.empty()) variable.dimensions[0] = 1;
  }
  if (stubs.functions.empty() && stubs.variables.empty()) return;
  image::Unit unit{.name = "stubs for " + members_[member].unit->name};
  image::set_ptx(unit, ptx::print(stubs));
  stubs_.push_back({image::seal(std::move(unit)), members_[member].assembly});
}

}  // namespace cukiln::jit
