#pragma once

#include <unordered_map>

#include "cpu/decode/code.hpp"
#include "cpu/link/linked.hpp"

namespace cukiln::cpu {

/// Decodes `kernel` and all that it may call. Throws BuildError for what the device lacks within
/// its `reach`. Functions outside that, callable only through a loaded pointer, trap instead.
DecodedKernel decode_kernel(const SymbolTable& symbols, FunctionSymbol kernel, const Reach& reach);

/// What the functions of one kernel share while they are decoded.
class KernelDecoder {
 public:
  KernelDecoder(const SymbolTable& its_symbols, FunctionSymbol kernel);

  DecodedKernel decode(const Reach& reach) &&;

  /// The routine of `function`, which is decoded in its turn.
  u32 routine_of(FunctionSymbol function);
  /// The address of a shared variable. Only those that are used take memory.
  u32 shared_address(VariableSymbol variable);
  /// Arguments and results pass through these, a word at a time.
  Value argument_word(std::size_t n);
  /// Where a call leaves the place to return to.
  Value link();

  const SymbolTable& symbols;
  Code code;
  std::map<std::pair<ptx::Special, unsigned>, Value> specials;

 private:
  void lay_out_parameters();
  void decode_routine(u32 routine, const Reach& reach);

  std::vector<FunctionSymbol> functions_;  // By routine.
  std::unordered_map<const ptx::Function*, u32> routines_;
  std::unordered_map<const ptx::Variable*, u32> shared_addresses_;
  Values argument_words_;
  Value link_;
};

}  // namespace cukiln::cpu
