#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/operand.hpp"
#include "ptx/table.hpp"

namespace cukiln::ptx {

/// A mnemonic that was read and looked up in the table.
struct KnownMnemonic {
  std::string spelling;
  Instruction instruction;         ///< Without operands.
  std::vector<const Form*> forms;  ///< The forms that accept its types and modifiers.
  std::size_t number = 0;          ///< A serial number.
};

/// Parses each spelling once per process. Throws BuildError for an unknown opcode or suffix.
const KnownMnemonic& look_up_mnemonic(std::string_view spelling, Site site);

/// Throws BuildError unless `spelling` is words between dots.
void check_mnemonic_syntax(std::string_view spelling, Site site);

}  // namespace cukiln::ptx
