#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukiln {

/// An open file, closed on destruction. False if the open failed.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

struct FileStatus {
  enum class Kind { regular, folder, pipe, other };
  Kind kind = Kind::other;
  std::uint64_t size = 0;
  std::int64_t modified = 0;                         ///< In nanoseconds since 1970.
  std::pair<std::uint64_t, std::uint64_t> identity;  ///< The same for all paths to one file.
  std::optional<unsigned> sole_writer;  ///< Its owner, unless others may write to it too.

  /// This user owns it, and no other may write to it.
  bool is_ours_alone() const;
};

/// The largest file that is read: 2 GiB.
inline constexpr std::size_t max_file_size = std::size_t{2} << 30;

std::optional<FileStatus> file_status(const std::string& path);
std::optional<FileStatus> file_status(const FileDescriptor& file);
bool is_file(const std::string& path);
bool is_folder(const std::string& path);

/// The names in a folder that begin with `prefix`, sorted; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path, std::string_view prefix = {});

/// All before the last slash; empty if there is none.
std::string_view folder_of(std::string_view path);

/// `name` within `folder`, unless `name` is absolute or `folder` empty.
std::string path_within(std::string_view folder, std::string_view name);

/// Whether `path` ends in `ending`, such as `.ptx`, in any letter case.
bool has_ending(std::string_view path, std::string_view ending);

FileDescriptor open_for_reading(const std::string& path);

/// Reads a regular file or a pipe. Throws InputError.
std::string read_file(const std::string& path, std::size_t limit = max_file_size);
std::string read_file(const FileDescriptor& file, const std::string& path,
                      std::size_t limit = max_file_size);

/// Receives the first bytes of a long file, and its size unless it is a pipe. Throws to reject the
/// file, or returns the limit on its size.
using HeadCheck =
    std::function<std::size_t(std::string_view head, std::optional<std::uint64_t> size)>;

/// Like `read_file`, but calls `check` on the first 64 KiB of a longer file before reading on.
std::string read_checked_file(const std::string& path, const HeadCheck& check);

/// Replaces `path` atomically: it holds the old or the new content, even if the write fails. Throws
/// InputError.
void write_file(const std::string& path, std::string_view bytes, unsigned permissions = 0666);

/// Makes a folder and its parents, for this user alone.
bool make_private_folders(const std::string& path);

/// Whether this user may make files in `folder`, after making it if need be.
bool may_create_in(const std::string& folder);

/// Sets a file's modification time to now.
void touch(const FileDescriptor& file);

/// A path by which this process can open `file` again, even after it was deleted.
std::string path_to_open_file(const FileDescriptor& file);

/// A new private folder, removed with its content on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_within(path_, name); }

 private:
  std::string path_;
};

}  // namespace cukiln
