#include "jit/compile/host_headers.hpp"

#include <algorithm>
#include <chrono>

#include "jit/preprocess/standard_headers.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

/// A cache entry with no code, whose log is a list of headers.
image::Unit list_entry(const std::vector<std::string>& headers) {
  return {.info_log = joined(headers, "\n")};
}

bool is_list_entry(const image::Unit& unit) { return unit.ptx.empty(); }

Hash key_with_headers(const Hash& key, std::string_view list) {
  Hasher hasher;
  hasher.add(key, list);
  for (const std::string_view path : split(list, '\n')) {
    const FileStatus status = file_status(std::string(path)).value_or(FileStatus());
    hasher.add(status.size, status.modified, status.identity.second);
  }
  return hasher.finish();
}

/// Compiles, and logs the reason if the result cannot be cached.
Compiled compile_and_check(const std::function<Compiled()>& compile) {
  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  Compiled compiled = compile();
  for (const std::string& path : compiled.host_headers) {
    const std::optional<FileStatus> status = file_status(path);
    if (!status || status->modified > start.count())
      compiled.why_not_kept = path + " changed while it was compiled";
  }
  if (!compiled.why_not_kept.empty()) {
    const std::string line =
        formatted("{}: not cached, since {}", compiled.unit.name, compiled.why_not_kept);
    log_message(LogLevel::debug, line);
    compiled.unit.info_log += line + '\n';
  }
  return compiled;
}

}  // namespace

std::vector<std::string> host_headers_in(std::string_view rule) {
  std::vector<std::string> toolkit_folders;
  std::ranges::transform(toolkit().include_folders, std::back_inserter(toolkit_folders), real_path);
  std::vector<std::string> headers;
  for (std::string_view line : split(rule, '\n')) {
    if (line.ends_with('\\')) line.remove_suffix(1);
    if (!trimmed(line).starts_with('/')) continue;
    std::string path = replaced(trimmed(line), "\\ ", " ");
    const std::string real = real_path(path);
    const auto holds_it = [&](const std::string& folder) { return real.starts_with(folder + '/'); };
    // Debian's toolkit shares /usr/include with every other library.
    if (real.starts_with("/usr/include/") || std::ranges::none_of(toolkit_folders, holds_it))
      headers.push_back(std::move(path));
  }
  return headers;
}

bool has_only_standard_includes(const SourceTree& tree) {
  return std::ranges::none_of(nvcc_variables,
                              [](const char* name) { return environment(name).has_value(); }) &&
         std::ranges::all_of(tree.outside_includes, [](const std::string& name) {
           return is_host_library_header(name) || nvrtc_header_name(name);
         });
}

image::SharedUnit get_following_host_headers(CacheUse& cache, std::optional<Hash> key,
                                             const std::function<Compiled()>& compile) {
  std::optional<Compiled> fresh;
  std::string followed;  // The list that `key` covers.
  const auto make = [&]() -> Made {
    if (!fresh) fresh = compile_and_check(compile);
    const bool may_be_kept = key && fresh->why_not_kept.empty();
    image::Unit list = list_entry(fresh->host_headers);
    if (may_be_kept && !list.info_log.empty() && list.info_log != followed)
      return {std::move(list)};
    return {std::move(fresh->unit), may_be_kept};
  };
  image::SharedUnit unit = cache.get(key, make);
  while (key && is_list_entry(*unit)) {
    followed = unit->info_log;
    key = key_with_headers(*key, followed);
    unit = cache.get(key, make);
  }
  return unit;
}

}  // namespace cukiln::jit
