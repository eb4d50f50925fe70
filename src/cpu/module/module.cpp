#include "cpu/module/module.hpp"

#include <cukiln/error.hpp>

#include <algorithm>
#include <climits>
#include <cstring>

#include "cpu/decode/kernel_decoder.hpp"
#include "cpu/schedule/context.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace cukiln::cpu {
namespace {

/// Each module has its own range of function addresses, so another module's pointers never match.
Address next_code_address() {
  static std::atomic<Address> modules = 0;
  return code_base + (modules++ % 4096 << 24);
}

/// An externally visible symbol takes precedence over local symbols of the same name.
template <class T, class Value>
void add_by_name(std::unordered_map<std::string_view, Value>& table, Symbol<T> symbol,
                 Value value) {
  const auto [entry, is_new] = table.try_emplace(symbol->name, value);
  if (symbol->linkage != ptx::Linkage::local) entry->second = value;
}

std::shared_ptr<const Allocation> allocate_variable(Allocation::Kind kind, const Context& owner,
                                                    const ptx::Variable& variable) {
  const Allocation& memory = address_space().allocate(kind, owner, variable.size(), variable.name);
  return {&memory, [begin = memory.begin](const Allocation*) { address_space().free(begin); }};
}

BuildError with_note(const BuildError& error, std::string_view note) {
  return BuildError(formatted("{}\n  {}", error.what(), note), error.details());
}

/// The verifier and the decoder name the target. So do libcu++'s stand-ins for its functions.
bool asks_for_sm_90(const BuildError& error) {
  return contains(error.what(), " sm_90") || contains(error.what(), "_SM_90");
}

}  // namespace

Kernel::Kernel(const Profile& its_profile, const ptx::Function& its_function,
               DecodedKernel its_decoded)
    : profile(its_profile),
      function(&its_function),
      decoded(std::move(its_decoded)),
      max_dynamic_shared_bytes(profile.default_shared_bytes - decoded.shared_bytes) {}

unsigned Kernel::max_threads() const {
  std::uint64_t threads = max_block_threads;
  for (const Dimensions& bound : {function->max_block, function->required_block}) {
    if (volume(bound) != 0) threads = std::min(threads, volume(bound));
  }
  return static_cast<unsigned>(threads);
}

unsigned Kernel::occupancy(std::uint64_t threads, std::size_t dynamic_shared_bytes) const {
  if (threads > max_threads() || dynamic_shared_bytes > max_dynamic_shared_bytes) return 0;
  return blocks_per_multiprocessor(profile, threads, decoded.shared_bytes + dynamic_shared_bytes);
}

Dimensions Kernel::blocks_in(Dimensions grid) const {
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::uint64_t each = std::max(function->grid_cluster[axis], 1U);
    grid[axis] = static_cast<unsigned>(std::min<std::uint64_t>(grid[axis] * each, UINT_MAX));
  }
  return grid;
}

std::optional<Dimensions> Kernel::required_cluster() const {
  if (!profile.has_sm_90() || volume(function->required_cluster) == 0) return std::nullopt;
  return function->required_cluster;
}

bool Kernel::needs_cluster() const {
  return profile.has_sm_90() && std::ranges::count(function->directives, ".explicitcluster") > 0;
}

unsigned Kernel::max_cluster_blocks() const {
  unsigned blocks = profile.max_cluster_blocks;
  if (!allows_large_clusters) blocks = std::min(blocks, profile.max_portable_cluster_blocks);
  for (const std::string_view directive : function->directives) {
    constexpr std::string_view limit = ".maxclusterrank ";
    if (!directive.starts_with(limit)) continue;
    blocks = std::min<unsigned>(blocks, leading_number(directive.substr(limit.size())));
  }
  return blocks;
}

Module::Module(std::shared_ptr<const Linked> linked, const Context& context,
               ManagedVariables& managed)
    : SymbolTable(std::move(linked), context.profile) {
  checks = context.checks;
  if (context.is_counting) tally = context.tally;
  Address code_address = next_code_address();
  for (const ptx::Module& unit : linked_->units()) {
    for (const ptx::Variable& variable : unit.variables) {
      const VariableSymbol symbol = linked_->resolve(unit, variable);
      if (symbol.entity == &variable) place(symbol, nullptr, context, managed);
    }
    for (const ptx::Function& function : unit.functions) {
      const FunctionSymbol symbol = linked_->resolve(unit, function);
      addresses_.emplace(&function, code_address += 16);
      if (symbol.entity != &function) continue;
      if (function.is_kernel && function.has_body) add_kernel(symbol);
      if (function.defect) continue;
      for (const ptx::Variable& variable : function.variables) {
        place({&unit, &variable}, &function, context, managed);
      }
    }
  }
  for (const Placed& placed : variables_) {
    if (placed.is_new) initialize(placed);
  }
  require_a_kernel_that_runs();
}

void Module::add_kernel(FunctionSymbol kernel) {
  Entry* entry = &kernels_.emplace_back(Entry{kernel});
  add_by_name(kernels_by_name_, kernel, entry);
  kernels_by_address_.emplace(address_of(kernel), entry);
}

void Module::require_a_kernel_that_runs() {
  constexpr std::size_t most = 10;
  std::vector<std::string> messages;
  ErrorDetails details;
  for (Entry& entry : kernels_) {
    try {
      prepare(entry);
      return;
    } catch (const BuildError& error) {
      if (messages.empty()) details = error.details();
      if (messages.size() < most) messages.emplace_back(error.what());
    }
  }
  if (!messages.empty()) throw BuildError(joined(messages, "\n"), details);
}

Kernel& Module::prepare(Entry& entry) const {
  const std::lock_guard lock(mutex_);
  if (entry.is_ready) return *entry.kernel;
  std::vector<Entry*> family{&entry};
  std::unordered_set<const Entry*> seen{&entry};
  for (std::size_t i = 0; i < family.size(); ++i) {
    try {
      decode(*family[i]);
    } catch (const BuildError& error) {
      if (i == 0) throw;
      throw with_note(error, formatted("which kernel {} may launch", demangle(entry.symbol->name)));
    }
    for (Entry* child : family[i]->children) {
      if (!child->is_ready && seen.insert(child).second) family.push_back(child);
    }
  }
  for (Entry* member : family) member->is_ready = true;
  return *entry.kernel;
}

void Module::decode(Entry& entry) const {
  if (entry.refusal) std::rethrow_exception(entry.refusal);
  if (entry.kernel) return;
  try {
    const Reach reach = linked_->reach_of(entry.symbol);
    for (const VariableSymbol variable : reach.variables) {
      if (variable->defect) std::rethrow_exception(variable->defect);
      if (variable->space != ptx::Space::shared) address_of(variable);
    }
    for (const FunctionSymbol child : reach.kernels) {
      if (!child->has_body) {
        refuse_ptx(*child.unit, child->position,
                   demangle(child->name) + " is used, but defined nowhere");
      }
      entry.children.push_back(kernels_by_address_.at(address_of(child)));
    }
    entry.kernel =
        std::make_unique<Kernel>(profile, *entry.symbol, decode_kernel(*this, entry.symbol, reach));
  } catch (const BuildError& error) {
    std::string note = "in kernel " + demangle(entry.symbol->name);
    if (asks_for_sm_90(error)) note += image::cure_for_sm_90(Target(profile.id));
    entry.refusal = std::make_exception_ptr(with_note(error, note));
    std::rethrow_exception(entry.refusal);
  }
}

Kernel* Module::find_kernel(std::string_view name) const {
  const auto found = kernels_by_name_.find(name);
  return found == kernels_by_name_.end() ? nullptr : &prepare(*found->second);
}

// A child kernel that the parent reaches only through a loaded pointer is first decoded here.
const Kernel* Module::kernel_at(Address address) const {
  const auto found = kernels_by_address_.find(address);
  try {
    return found == kernels_by_address_.end() ? nullptr : &prepare(*found->second);
  } catch (const BuildError& error) {
    const std::string message = formatted("a child launch fails: {}", error.what());
    std::unique_lock lock(mutex_);
    const bool is_news = warnings_.insert(message).second;
    lock.unlock();
    if (is_news) log_message(LogLevel::warning, message);
    return nullptr;
  }
}

const Allocation* Module::find_variable(std::string_view name) const {
  const auto found = variables_by_name_.find(name);
  return found == variables_by_name_.end() ? nullptr : found->second;
}

void Module::place(VariableSymbol variable, const ptx::Function* function, const Context& context,
                   ManagedVariables& managed) {
  const bool is_constant = variable->space == ptx::Space::constant;
  if ((!is_constant && variable->space != ptx::Space::global) ||
      variable->linkage == ptx::Linkage::external || variable->defect) {
    return;
  }
  if (is_constant) {
    constant_bytes_ += variable->size();
    if (constant_bytes_ > profile.max_constant_bytes || constants_.size() == max_variable_slots) {
      refuse_ptx(*variable.unit, variable->position,
                 formatted("with {}, constant memory holds {} bytes; the limit is {}",
                           demangle(variable->name), constant_bytes_, profile.max_constant_bytes));
    }
  }
  Placed& placed = variables_.emplace_back(Placed{variable, function});
  if (variable->is_managed) {
    std::shared_ptr<const Allocation>& shared = managed.placed[variable.entity];
    placed.is_new = shared == nullptr;
    if (placed.is_new)
      shared = allocate_variable(Allocation::Kind::managed, *managed.owner, *variable);
    placed.memory = shared;
  } else {
    placed.memory = allocate_variable(Allocation::Kind::variable, context, *variable);
  }
  addresses_.emplace(variable.entity,
                     is_constant ? variable_address(constants_.size()) : placed.memory->begin);
  if (is_constant) constants_.push_back(placed.memory.get());
  add_by_name(variables_by_name_, variable, placed.memory.get());
}

void Module::initialize(const Placed& placed) const {
  const ptx::Variable& variable = *placed.variable;
  std::byte* bytes = placed.memory->bytes;
  const std::size_t size = std::min(variable.initial_bytes.size(), placed.memory->size);
  if (size > 0) std::memcpy(bytes, variable.initial_bytes.data(), size);
  for (const ptx::Relocation& relocation : variable.relocations) {
    const bool is_whole = relocation.byte < 0;
    const Address value = relocate(placed, relocation) >> (is_whole ? 0 : 8 * relocation.byte);
    const std::size_t length = is_whole ? std::min<std::size_t>(byte_size(variable.type), 8) : 1;
    if (relocation.offset + length <= size) std::memcpy(bytes + relocation.offset, &value, length);
  }
}

Address Module::relocate(const Placed& placed, const ptx::Relocation& relocation) const {
  const ptx::Module& unit = *placed.variable.unit;
  const ptx::Operand& target = relocation.target;
  if (target.kind == ptx::Operand::Kind::function) {
    return address_of(linked_->resolve(unit, unit.functions[target.index]));
  }
  const VariableSymbol variable =
      target.kind == ptx::Operand::Kind::global
          ? linked_->resolve(unit, unit.variables[target.index])
          : VariableSymbol{&unit, &placed.function->variables[target.index]};
  if (!addresses_.contains(variable.entity)) return 0;  // Kernels that reach it are refused.
  return address_of(variable) + target.value +
         (relocation.is_generic ? window(variable->space) : 0);
}

}  // namespace cukiln::cpu
