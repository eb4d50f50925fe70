#include "jit/preprocess/patched_headers.hpp"

#include <algorithm>
#include <array>

#include "jit/toolkit/toolkit.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

struct Declarer {
  std::string_view path;
  std::string_view short_name{};  ///< Used by sibling headers before CUDA 12.6.
};

constexpr auto declarers = std::to_array<Declarer>({
    {"cuda/std/cstdint", "cstdint"},
    {"cuda/std/__cuda/cstdint_prelude.h"},
    {"cuda/std/detail/libcxx/include/__cuda/cstdint_prelude.h", "__cuda/cstdint_prelude.h"},
    {"cuda_awbarrier_helpers.h"},
    {"cuda_pipeline_helpers.h"},
});

/// The `#if` to `#endif` around the include of the C library's integer types; empty if none.
std::string_view choice_of_integers(const Scan& scan) {
  std::vector<const char*> open;
  std::size_t depth = 0;
  for (const Directive& directive : scan.directives) {
    const std::string_view text = directive.text;
    if (directive.name.starts_with("if")) open.push_back(text.data());
    if (text.ends_with("<cstdint>") || text.ends_with("<stdint.h>")) depth = open.size();
    if (directive.name != "endif" || open.empty()) continue;
    if (open.size() == depth) return {open.back(), text.data() + text.size()};
    open.pop_back();
  }
  return {};
}

/// In CUDA 12.6 and 12.8, CUB's block loads include Thrust's host-only iterators if any Thrust
/// header was included earlier. The patched copy never includes them.
void add_cub_iterator(std::vector<Header>& headers) {
  constexpr const char* name = "cub/iterator/cache_modified_input_iterator.cuh";
  const std::optional<std::string> path =
      toolkit().number < 12090 ? toolkit().find_header(name) : std::nullopt;
  if (!path) return;
  headers.push_back(
      {name, formatted("#line 1 \"{}\"\n{}", *path,
                       replaced(read_file(*path), "(THRUST_VERSION >= 100700)", "0"))});
}

}  // namespace

std::vector<Header> patched_headers() {
  std::vector<Header> headers;
  add_cub_iterator(headers);
  for (const Declarer& declarer : declarers) {
    const std::optional<std::string> path = toolkit().find_header(declarer.path);
    if (!path) continue;
    const std::string original = read_file(*path);
    const std::string_view choice = choice_of_integers(scan_source(original));
    if (choice.empty()) continue;
    Edits edits;
    edits.replace(choice, "#include <cukiln/std/stdint.h>" +
                              std::string(std::ranges::count(choice, '\n'), '\n'));
    std::string text = formatted("#line 1 \"{}\"\n{}", *path, edits.applied_to(original));
    const bool includes_beside = contains(text, "#include \"detail/");
    text = replaced(text, "#include \"detail/", "#include \"cuda/std/detail/");
    if (includes_beside || declarer.short_name.ends_with(".h"))
      headers.push_back({std::string(declarer.short_name), text});
    headers.push_back({std::string(declarer.path), std::move(text)});
  }
  return headers;
}

void patch_eigen(std::string_view text, Edits& edits) {
  constexpr auto patches = std::to_array<std::pair<std::string_view, const char*>>({
      {"static CacheSizes m_cacheSizes;", "CacheSizes m_cacheSizes;"},
      {"static const symbolic::AddExpr<symbolic::SymbolExpr<internal::symbolic_last_tag>,",
       "struct lastp1; //"},
      {"EIGEN_DEPRECATED static const end_t  end  = Eigen::lastp1;", ""},
  });
  for (const auto& [original, patch] : patches) {
    const std::size_t at = text.find(original);
    if (at != std::string_view::npos) edits.replace(text.substr(at, original.size()), patch);
  }
}

}  // namespace cukiln::jit
