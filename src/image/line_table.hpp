// The DWARF line tables of a cubin.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "image/elf.hpp"

namespace cukiln::image {

/// Machine code from `address` on came from this line.
struct LineRow {
  std::uint64_t address = 0;
  std::string file;  ///< Empty if the table names none.
  int line = 0;
  std::size_t caller = 0;  ///< The earlier row, counted from 1, into which this was inlined; or 0.
};

/// The rows of each function in the order of their addresses, by the index of its symbol.
using LineTable = std::map<std::uint64_t, std::vector<LineRow>>;

/// Empty if there is no such section. Throws InputError if it is damaged, or not DWARF 2 or 3.
LineTable read_line_table(const Elf& cubin, std::string_view section);

}  // namespace cukiln::image
