#include "files.hpp"

#include <cukiln/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

namespace cukiln::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(const char* verb, const std::string& path, const std::string& reason) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path, reason), {.file = path});
}

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

bool has_ending(std::string_view path, std::string_view ending) {
  const auto lowered = [](unsigned char c) { return std::tolower(c); };
  return path.size() >= ending.size() &&
         std::ranges::equal(path.substr(path.size() - ending.size()), ending, {}, lowered);
}

std::string read_data(const std::string& path, const HeadCheck& check) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail_on("read", path, error.message());
  if (!fs::is_regular_file(status) && !fs::is_fifo(status)) {
    fail_on("read", path, fs::is_directory(status) ? "it is a folder" : "it is no file or pipe");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_on("read", path, last_system_error());

  std::string bytes;
  const auto read_more = [&](std::size_t count) {
    const std::size_t start = bytes.size();
    bytes.resize(start + count);
    file.read(bytes.data() + start, static_cast<std::streamsize>(count));
    bytes.resize(start + file.gcount());
    if (file.bad()) fail_on("read", path, last_system_error());
  };
  constexpr std::size_t chunk = 128 << 10;
  read_more(chunk);
  std::optional<std::uint64_t> size;
  if (!file || !fs::is_fifo(status)) size = file ? fs::file_size(path) : bytes.size();
  check(bytes, size);
  if (file && size && *size >= bytes.size()) read_more(*size - bytes.size() + 1);
  while (file) read_more(chunk);
  return bytes;
}

void require_writable(const std::string& path) {
  std::error_code error;
  if (path.empty()) throw ArgumentError("the name of an output file is empty");
  if (fs::is_directory(path, error)) fail_on("write", path, "it is a folder");
  if (!fs::is_directory(fs::absolute(path).parent_path(), error)) {
    fail_on("write", path, "its folder does not exist");
  }
}

void require_no_input(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return;
  for (const std::string& input : inputs) {
    if (!fs::equivalent(input, path, error)) continue;
    throw ArgumentError(fmt::format("{} is an input, and would be overwritten", path));
  }
}

void write_data(const std::string& path, std::string_view bytes) {
  require_writable(path);
  std::error_code error;
  const bool is_special = fs::exists(path, error) && !fs::is_regular_file(path, error);
  const fs::path target = is_special ? fs::path(path) : fs::weakly_canonical(fs::absolute(path));
  const fs::path draft =
      is_special ? target
                 : target.parent_path() / fmt::format(".{:x}.part", std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  error = file ? std::error_code() : std::error_code(errno, std::generic_category());
  if (!is_special && !error) fs::rename(draft, target, error);
  if (!error) return;
  std::error_code ignored;
  if (!is_special) fs::remove(draft, ignored);
  fail_on("write", path, error.message());
}

}  // namespace cukiln::cli
