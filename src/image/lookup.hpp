#pragma once

#include <string>
#include <string_view>

#include "image/program.hpp"

namespace cukiln::image {

/// The kernel with this symbol or source name; the user's only kernel if `name` is empty.
/// Throws NameError, with the near names, if there is none or more than one.
const Signature& find_kernel(const Program& program, std::string_view name);

/// Like `find_kernel`, but returns the symbol of a `__device__` or `__constant__` variable.
std::string find_variable(const Program& program, std::string_view name);

/// Tests whether a name refers to a kernel or variable of one unit.
class Offers {
 public:
  explicit Offers(SharedUnit unit) : units_{std::move(unit)} {}

  bool includes(std::string_view name) const;

 private:
  std::vector<SharedUnit> units_;
  Lazy<NameIndex> kernels_;
  Lazy<VariableIndex> variables_;
};

}  // namespace cukiln::image
