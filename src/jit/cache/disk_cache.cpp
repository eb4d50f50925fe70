#include "jit/cache/disk_cache.hpp"

#include <cukiln/error.hpp>

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "image/storage.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace cukiln::jit {
namespace {

std::string default_cache_folder() {
  if (const auto folder = environment("CUKILN_CACHE_DIR")) return *folder;
  // The XDG specification says to ignore a relative path.
  const auto xdg = environment("XDG_CACHE_HOME");
  if (xdg && xdg->starts_with('/')) return path_within(*xdg, "cukiln");
  const auto home = environment("HOME");
  return home ? path_within(*home, ".cache/cukiln") : "";
}

std::uint64_t default_cache_size() {
  constexpr std::uint64_t standard = std::uint64_t{1} << 30;
  const auto text = environment("CUKILN_CACHE_SIZE");
  if (!text) return standard;
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), size);
  const std::string_view unit = end;
  const int shift = unit.empty() ? 0 : unit == "K" ? 10 : unit == "M" ? 20 : unit == "G" ? 30 : -1;
  if (error == std::errc() && shift >= 0 && size <= UINT64_MAX >> shift) return size << shift;
  log_message(LogLevel::warning,
              formatted("CUKILN_CACHE_SIZE={} is not a size such as 500M; 1G is taken", *text));
  return standard;
}

}  // namespace

DiskCache::DiskCache(const CacheOptions& options)
    : folder_(options.folder.string().empty() ? default_cache_folder() : options.folder.string()),
      max_bytes_(options.max_bytes == 0 ? default_cache_size() : options.max_bytes) {
  if (folder_.empty()) return;
  if (!folder_.starts_with('/')) folder_ = path_within(working_folder(), folder_);
  entries_ = path_within(folder_, "entries");
}

std::string DiskCache::entry_path(const Hash& key) const {
  return formatted("{}/{}.unit", entries_, key.hex());
}

image::SharedUnit DiskCache::find(const Hash& key) const {
  if (entries_.empty()) return nullptr;
  const std::string path = entry_path(key);
  const FileDescriptor file = open_for_reading(path);
  // Code that another user could have written is not run.
  const auto status = file_status(file);
  if (!status || !status->is_ours_alone() || status->kind != FileStatus::Kind::regular)
    return nullptr;
  try {
    image::SharedUnit unit = image::restore_unit(read_file(file, path), key);
    if (unit) touch(file);
    return unit;
  } catch (const InputError&) {
    return nullptr;
  }
}

void DiskCache::store(const Hash& key, const image::Unit& unit) const {
  const std::string bytes = image::store_unit(unit, key);
  if (entries_.empty() || bytes.size() > max_bytes_) return;
  // A running total spares each store a listing of the folder. It is raised before the write, so
  // a writer that dies leaves it too high, which the next listing corrects.
  const FileLock total = lock_total();
  std::uint64_t used = total.load_number().value_or(max_bytes_);
  if (used > max_bytes_ - bytes.size()) {
    used = shrink_to(std::min(max_bytes_ - bytes.size(), max_bytes_ - max_bytes_ / 10));
  }
  total.store_number(used + bytes.size());
  try {
    write_file(entry_path(key), bytes, 0600);
  } catch (const InputError& error) {
    log_message(LogLevel::debug, formatted("not cached: {}", error.what()));
  }
}

// Setting bit 10 avoids the first slots, which `lock_total` uses.
FileLock DiskCache::lock(const Hash& key) const {
  const bool exists = !entries_.empty() && make_private_folders(entries_);
  return {exists ? entries_ + "/lock" : "", key.words[0] | 1024};
}

FileLock DiskCache::lock_total() const { return {entries_ + "/lock", 0}; }

std::vector<DiskCache::Entry> DiskCache::list_entries() const {
  std::vector<Entry> entries;
  for (const std::string& name : list_folder(entries_)) {
    std::string path = path_within(entries_, name);
    const auto status = file_status(path);
    if (status && name.ends_with(".unit")) entries.push_back({std::move(path), *status});
  }
  return entries;
}

std::uint64_t DiskCache::shrink_to(std::uint64_t bytes) const {
  // Writers hold the same lock, so any temporary file is from a dead or suspended writer.
  for (const std::string& name : list_folder(entries_)) {
    if (name.starts_with(".cukiln-")) std::remove(path_within(entries_, name).c_str());
  }
  std::vector<Entry> entries = list_entries();
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.status.modified; });
  std::uint64_t used = 0;
  for (const Entry& entry : entries) used += entry.status.size;
  for (const Entry& entry : entries) {
    if (used > bytes || bytes == 0)
      used -= std::remove(entry.path.c_str()) == 0 ? entry.status.size : 0;
  }
  return used;
}

CacheInfo DiskCache::info() const {
  CacheInfo info{.folder = folder_, .max_bytes = max_bytes_};
  for (const Entry& entry : list_entries()) {
    info.bytes += entry.status.size;
    ++info.entries;
  }
  info.is_writable = !entries_.empty() && may_create_in(entries_);
  return info;
}

void DiskCache::clear() const {
  if (!is_folder(entries_)) return;
  const FileLock total = lock_total();
  total.store_number(shrink_to(0));
}

}  // namespace cukiln::jit
