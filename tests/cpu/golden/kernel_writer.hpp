#pragma once

#include <string>

#include "cpu/golden/trial.hpp"

namespace cukiln::golden {

/// Writes a trial's kernel as PTX: it loads operands, runs what it is given, and stores results.
/// A block is one warp, in which `%lane` holds the thread's number.
class KernelWriter {
 public:
  explicit KernelWriter(std::size_t rows, Values values) : rows_(rows), values_(values) {}

  /// Declares a register.
  std::string temporary(unsigned bits);
  /// A register of `bits`, loaded from a new column.
  std::string operand(Type type, unsigned bits);
  std::string operand(Type type, unsigned bits, Values values);
  /// Has `reg` stored at the end.
  std::string result(std::string reg, Type type, unsigned bits);

  /// Memory that holds a new column. `tile` has the address of the warp's rows, and `cell` that of
  /// the thread's own; in local memory, there is only that.
  struct Memory {
    Layout layout;
    ptx::Space space{};
    std::string tile;
    std::string cell;
  };
  Memory memory(Layout layout, ptx::Space space, Values values);
  /// Has the thread's cell read back at the end, as results of `type`.
  void results_from(const Memory& memory, Type type);
  std::string generic_address(const std::string& address, ptx::Space space);

  /// A register with the handle of the trial's texture.
  std::string texture();

  void add(const std::string& statement) { body_ += "  " + statement + ";\n"; }

  /// Gives the trial, and appends its kernel to `module`.
  Trial finish(std::string name, std::string& module);

 private:
  /// A register with the address of this thread's row of a new column.
  std::string add_column(Layout layout, Values values);

  std::size_t rows_;
  Values values_;
  Trial trial_;
  std::size_t registers_ = 0;
  std::size_t operand_bytes_ = 0;
  std::size_t result_bytes_ = 0;
  std::string declarations_;
  std::string body_;
  std::string ending_;
};

}  // namespace cukiln::golden
