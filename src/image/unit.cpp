#include "image/unit.hpp"

#include <cukiln/error.hpp>

#include <algorithm>
#include <unordered_map>

#include "support/format.hpp"

namespace cukiln::image {

SharedUnit seal(Unit unit) {
  unit.identity = Hasher().add(unit.name, unit.ptx, unit.cubin, unit.lto_ir).finish();
  return std::make_shared<const Unit>(std::move(unit));
}

void copy_resources(const std::vector<Signature>& from, std::vector<Signature>& to) {
  std::unordered_map<std::string_view, const Signature*> by_symbol;
  for (const Signature& kernel : from) by_symbol.emplace(kernel.symbol, &kernel);
  for (Signature& kernel : to) {
    if (const auto found = by_symbol.find(kernel.symbol); found != by_symbol.end()) {
      kernel.registers = found->second->registers;
      kernel.shared_bytes = found->second->shared_bytes;
      kernel.grid_cluster = found->second->grid_cluster;
    }
  }
}

SharedUnit without_cubin(Unit unit) {
  unit.cubin.clear();
  unit.is_cubin_finished = false;
  for (Signature& kernel : unit.kernels) {
    kernel.registers = 0;
    kernel.shared_bytes = 0;
  }
  return seal(std::move(unit));
}

bool suits(InputKind form, Architecture architecture, const Target& target) {
  // The CPU device takes PTX of any target whose instructions it knows.
  if (target.is_cpu()) return form != InputKind::cubin;
  if (!architecture.suffix_suits(target)) return false;
  if (form != InputKind::cubin) return architecture.ptx_runs_on(target.capability());
  return !target.is_ptx_only() && architecture.cubin_runs_on(target.capability());
}

SharedUnit fit(const SharedUnit& unit, const Target& target) {
  const bool has_ptx = !unit->ptx.empty();
  const bool has_cubin = !unit->cubin.empty();
  const bool keeps_ptx = has_ptx && suits(InputKind::ptx, unit->ptx_architecture, target);
  const bool keeps_cubin = has_cubin && suits(InputKind::cubin, unit->cubin_architecture, target);
  if (keeps_ptx == has_ptx && keeps_cubin == has_cubin) return unit;

  if (!keeps_ptx && !keeps_cubin && unit->lto_ir.empty()) {
    std::vector<std::string> offered;
    if (has_cubin) offered.push_back(unit->cubin_architecture.machine_name());
    if (has_ptx) offered.push_back(unit->ptx_architecture.ptx_name());
    throw_no_code_for(unit->name, target, offered);
  }
  Unit fitted = *unit;
  if (!keeps_ptx) fitted.ptx.clear();
  return keeps_cubin ? seal(std::move(fitted)) : without_cubin(std::move(fitted));
}

void throw_no_code_for(const std::string& name, const Target& target,
                       const std::vector<std::string>& offered) {
  const auto is_machine_code = [](const std::string& form) { return form.starts_with("sm_"); };
  const Architecture wanted = Architecture::of(target);
  if (target.is_ptx_only() && std::ranges::all_of(offered, is_machine_code)) {
    throw BuildError(
        formatted("{} holds only machine code ({}), and {} needs PTX: give the source, or build it "
                  "with nvcc -gencode arch={},code={}",
                  name, joined(offered), target.is_cpu() ? "the CPU device" : target.name(),
                  wanted.ptx_name(), wanted.ptx_name()),
        {.file = name});
  }
  throw BuildError(formatted("{} is for {}, which cannot run on {}: build it with -arch={}", name,
                             joined(offered), wanted.machine_name(), wanted.machine_name()),
                   {.file = name});
}

}  // namespace cukiln::image
