#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jit/cache/cache.hpp"
#include "jit/preprocess/source_tree.hpp"

// Caching for sources that include headers from the host compiler's folders, known only after nvcc
// has run. The lookup has two steps: the source's key maps to the list of those headers, and that
// key plus their sizes and modification times maps to the code.
namespace cukiln::jit {

/// The environment variables that change what nvcc does.
inline constexpr std::array nvcc_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                           "CPATH", "CPLUS_INCLUDE_PATH"};

struct Compiled {
  image::Unit unit;
  std::vector<std::string> host_headers{};  ///< Headers that the cache key must cover.
  std::string why_not_kept{};               ///< Empty if it may be cached.
};

/// The headers in nvcc's make-style dependency rule, except cukiln's and the toolkit's.
std::vector<std::string> host_headers_in(std::string_view rule);

/// Whether all that nvcc finds for `tree` comes with the toolkit or with the host's compiler.
bool has_only_standard_includes(const SourceTree& tree);

/// The unit for `key` and the present state of its host headers, from the cache or from `compile`.
image::SharedUnit get_following_host_headers(CacheUse& cache, std::optional<Hash> key,
                                             const std::function<Compiled()>& compile);

}  // namespace cukiln::jit
