#include "support/files.hpp"

#include <cukiln/error.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "support/format.hpp"
#include "support/process.hpp"

namespace cukiln {
namespace {

[[noreturn]] void fail_on_file(const char* verb, const std::string& path, const std::string& why) {
  throw InputError(formatted("cannot {} {}: {}", verb, path, why), {.file = path});
}

std::string last_system_error() { return std::generic_category().message(errno); }

FileStatus to_status(const struct stat& raw) {
  using enum FileStatus::Kind;
  const auto kind = S_ISREG(raw.st_mode)                             ? regular
                    : S_ISDIR(raw.st_mode)                           ? folder
                    : S_ISFIFO(raw.st_mode) || S_ISSOCK(raw.st_mode) ? pipe
                                                                     : other;
  return {.kind = kind,
          .size = static_cast<std::uint64_t>(raw.st_size),
          .modified = raw.st_mtim.tv_sec * 1'000'000'000 + raw.st_mtim.tv_nsec,
          .identity = {raw.st_dev, raw.st_ino},
          .sole_writer =
              (raw.st_mode & (S_IWGRP | S_IWOTH)) == 0 ? std::optional(raw.st_uid) : std::nullopt};
}

bool write_all(const FileDescriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

/// Reads a regular file or a pipe, in steps.
class FileReader {
 public:
  FileReader(const FileDescriptor& file, const std::string& path) : file_(file), path_(path) {
    using enum FileStatus::Kind;
    const auto status = file_status(file);
    if (!status) fail_on_file("read", path, last_system_error());
    if (status->kind == folder) fail_on_file("read", path, "it is a folder");
    if (status->kind == other) fail_on_file("read", path, "it is a device, not a file");
    if (status->kind == pipe) fcntl(file.number(), F_SETFL, 0);
    if (status->kind == regular) size_ = status->size;
  }

  std::optional<std::uint64_t> size() const { return size_; }

  /// Reads to the end, or until it has more than `count` bytes, and gives all that it has.
  std::string_view read_beyond(std::size_t count) {
    while (!is_at_end_ && filled_ <= count) {
      if (filled_ == bytes_.size()) {
        const std::size_t expected = size_ && *size_ >= filled_ ? *size_ : 2 * filled_;
        bytes_.resize(std::min(expected, count) + 1);
      }
      const ssize_t got = read(file_.number(), bytes_.data() + filled_, bytes_.size() - filled_);
      if (got < 0 && errno != EINTR) fail_on_file("read", path_, last_system_error());
      if (got > 0) filled_ += got;
      is_at_end_ = got == 0;
    }
    return {bytes_.data(), filled_};
  }

  std::string read_all(std::size_t limit) && {
    if (size_ > limit || read_beyond(limit).size() > limit) {
      fail_on_file("read", path_, formatted("it is larger than the limit of {} MiB", limit >> 20));
    }
    bytes_.resize(filled_);
    return std::move(bytes_);
  }

 private:
  const FileDescriptor& file_;
  const std::string& path_;
  std::optional<std::uint64_t> size_;
  std::string bytes_;
  std::size_t filled_ = 0;
  bool is_at_end_ = false;
};

}  // namespace

bool FileStatus::is_ours_alone() const { return sole_writer == geteuid(); }

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<FileStatus> file_status(const std::string& path) {
  struct stat raw;
  if (stat(path.c_str(), &raw) != 0) return std::nullopt;
  return to_status(raw);
}

std::optional<FileStatus> file_status(const FileDescriptor& file) {
  struct stat raw;
  if (!file || fstat(file.number(), &raw) != 0) return std::nullopt;
  return to_status(raw);
}

bool is_file(const std::string& path) {
  const auto status = file_status(path);
  return status && status->kind == FileStatus::Kind::regular;
}

bool is_folder(const std::string& path) {
  const auto status = file_status(path);
  return status && status->kind == FileStatus::Kind::folder;
}

std::vector<std::string> list_folder(const std::string& path, std::string_view prefix) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return names;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && name.starts_with(prefix)) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string path_within(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  std::string path(folder);
  if (!path.ends_with('/')) path += '/';
  return path += name;
}

bool has_ending(std::string_view path, std::string_view ending) {
  const auto lowered = [](unsigned char c) { return std::tolower(c); };
  return path.size() >= ending.size() &&
         std::ranges::equal(path.substr(path.size() - ending.size()), ending, {}, lowered, lowered);
}

FileDescriptor open_for_reading(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe waits for a writer that may never come.
  return FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::string read_file(const std::string& path, std::size_t limit) {
  return read_file(open_for_reading(path), path, limit);
}

std::string read_file(const FileDescriptor& file, const std::string& path, std::size_t limit) {
  return FileReader(file, path).read_all(limit);
}

std::string read_checked_file(const std::string& path, const HeadCheck& check) {
  constexpr std::size_t head_size = 64 << 10;
  const FileDescriptor file = open_for_reading(path);
  FileReader reader(file, path);
  const std::string_view head = reader.read_beyond(head_size);
  const std::size_t limit =
      head.size() > head_size ? check(head.substr(0, head_size), reader.size()) : max_file_size;
  return std::move(reader).read_all(limit);
}

void write_file(const std::string& path, std::string_view bytes, unsigned permissions) {
  // A device, a pipe or a link is written through: renaming would replace it.
  struct stat existing;
  const bool in_place = lstat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode);
  const std::string draft =
      in_place ? path
               : path_within(folder_of(path), formatted(".cukiln-{:x}-{:08x}.tmp", getpid(),
                                                        std::random_device()()));
  const int flags = O_WRONLY | O_CLOEXEC | O_CREAT | (in_place ? O_TRUNC : O_EXCL);
  const FileDescriptor file(open(draft.c_str(), flags, permissions));
  if (!file) fail_on_file("write", path, last_system_error());
  if (write_all(file, bytes) && (in_place || rename(draft.c_str(), path.c_str()) == 0)) return;
  const std::string reason = last_system_error();
  if (!in_place) unlink(draft.c_str());
  fail_on_file("write", path, reason);
}

bool make_private_folders(const std::string& path) {
  if (path.empty() || is_folder(path)) return true;
  if (folder_of(path) != path) make_private_folders(std::string(folder_of(path)));
  return mkdir(path.c_str(), 0700) == 0 || is_folder(path);
}

bool may_create_in(const std::string& folder) {
  if (file_status(folder)) return is_folder(folder) && access(folder.c_str(), W_OK | X_OK) == 0;
  return folder_of(folder) != folder && may_create_in(std::string(folder_of(folder)));
}

void touch(const FileDescriptor& file) { futimens(file.number(), nullptr); }

std::string path_to_open_file(const FileDescriptor& file) {
  return formatted("/proc/self/fd/{}", file.number());
}

TemporaryFolder::TemporaryFolder()
    : path_(path_within(environment("TMPDIR").value_or("/tmp"), "cukiln-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr) fail_on_file("make", path_, last_system_error());
  path_ = path_within(working_folder(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cukiln
