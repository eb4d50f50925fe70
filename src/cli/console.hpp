#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace cukiln::cli {

enum class Colour { bold = 1, red = 31, green = 32, yellow = 33 };

/// `text` in colour, if `stream` is a terminal and `NO_COLOR` is not set.
std::string painted(std::string_view text, Colour colour, std::FILE* stream = stdout);

/// Writes a line to standard output. Throws InputError if that fails.
void print_line(std::string_view text);

/// These write a line to standard error.
void print_log(std::string_view text);
void notify(std::string_view message);
void complain(std::string_view message);

/// Redirects standard output to standard error for the lifetime of this object.
class DivertedOutput {
 public:
  DivertedOutput();
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput();

 private:
  int saved_;
};

/// `1.5 GiB`.
std::string show_bytes(std::size_t bytes);
/// `12.3 ms`.
std::string show_seconds(double seconds);

}  // namespace cukiln::cli
