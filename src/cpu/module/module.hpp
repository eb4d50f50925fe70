#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "cpu/execute/decoded_kernel.hpp"
#include "cpu/link/linked.hpp"
#include "cpu/memory/address_space.hpp"

namespace cukiln::cpu {

struct Kernel {
  Kernel(const Profile& its_profile, const ptx::Function& its_function, DecodedKernel its_decoded);

  unsigned max_threads() const;
  /// How many of its blocks a multiprocessor holds at once.
  unsigned occupancy(std::uint64_t threads, std::size_t dynamic_shared_bytes) const;
  /// The grid size in blocks. With `.blocksareclusters`, `grid` counts clusters.
  Dimensions blocks_in(Dimensions grid) const;

  /// The cluster that it was compiled for, if any, and if the device has clusters.
  std::optional<Dimensions> required_cluster() const;
  /// Whether a launch must have a cluster.
  bool needs_cluster() const;
  unsigned max_cluster_blocks() const;

  const Profile& profile;
  const ptx::Function* function;
  DecodedKernel decoded;
  std::atomic<std::size_t> max_dynamic_shared_bytes;
  std::atomic<bool> allows_large_clusters = false;
};

/// The managed variables of some code, which all the modules that are loaded from it share.
struct ManagedVariables {
  std::shared_ptr<const Context> owner;
  std::unordered_map<const ptx::Variable*, std::shared_ptr<const Allocation>> placed;
};

/// Linked code loaded into a context, with memory for its variables. Each kernel is decoded on
/// first use, so that an unsupported kernel does not affect the others.
class Module : public SymbolTable {
 public:
  /// Throws BuildError if the module has kernels and none of them can run.
  Module(std::shared_ptr<const Linked> linked, const Context& context, ManagedVariables& managed);

  /// Null if there is none; it finds local symbols too. Throws BuildError if the kernel, or one
  /// that it may launch, uses an undefined name or an instruction that the device lacks.
  Kernel* find_kernel(std::string_view name) const;
  /// Null if there is none, or it cannot run.
  const Kernel* kernel_at(Address address) const;
  /// Null if there is no such variable, or it has a `defect` (see `ptx::parse_leniently`).
  const Allocation* find_variable(std::string_view name) const;

  /// The variables of constant memory, by slot.
  const std::vector<const Allocation*>& constants() const { return constants_; }
  std::size_t constant_bytes() const { return constant_bytes_; }

 private:
  struct Placed {
    VariableSymbol variable;
    const ptx::Function* function = nullptr;  // The one that declares it, if any.
    std::shared_ptr<const Allocation> memory;
    bool is_new = true;  // Not a managed variable that an earlier module placed.
  };

  struct Entry {
    FunctionSymbol symbol;
    std::unique_ptr<Kernel> kernel;  // Null until decoded.
    std::vector<Entry*> children;
    std::exception_ptr refusal;
    bool is_ready = false;  // This kernel and all that it may launch are decoded.
  };

  void add_kernel(FunctionSymbol kernel);
  void require_a_kernel_that_runs();
  Kernel& prepare(Entry& entry) const;
  void decode(Entry& entry) const;

  void place(VariableSymbol variable, const ptx::Function* function, const Context& context,
             ManagedVariables& managed);
  void initialize(const Placed& placed) const;
  Address relocate(const Placed& placed, const ptx::Relocation& relocation) const;

  std::vector<Placed> variables_;
  std::vector<const Allocation*> constants_;
  std::size_t constant_bytes_ = 0;
  std::unordered_map<std::string_view, const Allocation*> variables_by_name_;

  std::deque<Entry> kernels_;
  std::unordered_map<std::string_view, Entry*> kernels_by_name_;
  std::unordered_map<Address, Entry*> kernels_by_address_;
  mutable std::recursive_mutex mutex_;  // For the entries' contents, and the warnings.
  mutable std::unordered_set<std::string> warnings_;
};

}  // namespace cukiln::cpu
