#include "jit/preprocess/embedded_headers.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cukiln::jit {

std::string_view embedded_header(std::string_view name) {
  using File = std::pair<std::string_view, std::string_view>;
  static constexpr auto files = std::to_array<File>({
#include "jit/headers.inc"
  });
  const auto* found = std::ranges::find(files, name, &File::first);
  return found == files.end() ? std::string_view() : found->second;
}

}  // namespace cukiln::jit
