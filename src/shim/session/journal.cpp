#include "shim/session/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <charconv>

#include "support/files.hpp"
#include "support/text.hpp"

namespace cukiln::session {
namespace {

// An entry is its topic's letter, its program, a NUL, its text and a NUL.
constexpr char terminator = '\0';
constexpr char field_separator = '\x1F';

using CountArray = std::array<std::uint64_t, sizeof(Counts) / sizeof(std::uint64_t)>;

}  // namespace

bool append(const std::string& journal, const std::vector<Entry>& entries) {
  std::string bytes;
  for (const Entry& entry : entries) {
    bytes += static_cast<char>(entry.topic);
    for (const std::string* part : {&entry.program, &entry.text}) {
      bytes.append(part->substr(0, part->find(terminator))).push_back(terminator);
    }
  }
  // It is opened each time, since a program may close any descriptor.
  const FileDescriptor file(open(journal.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  return file && write(file.number(), bytes.data(), bytes.size()) == std::ssize(bytes);
}

std::vector<Entry> entries_of(std::string_view bytes) {
  std::vector<Entry> entries;
  while (true) {
    const std::size_t middle = bytes.find(terminator, 1);
    const std::size_t end = middle == bytes.npos ? middle : bytes.find(terminator, middle + 1);
    if (end == bytes.npos) return entries;
    entries.push_back({static_cast<Topic>(bytes[0]), std::string(bytes.substr(1, middle - 1)),
                       std::string(bytes.substr(middle + 1, end - middle - 1))});
    bytes.remove_prefix(end + 1);
  }
}

std::string as_entry_text(const LineCounts& line) {
  std::string text;
  for (const std::string& field :
       {line.kernel, line.file, std::to_string(line.line), line.source}) {
    text += field + field_separator;
  }
  for (const std::uint64_t count : std::bit_cast<CountArray>(line.counts)) {
    text += std::to_string(count) + field_separator;
  }
  return text;
}

LineCounts counts_of(std::string_view text) {
  const auto take = [&] {
    const std::string_view field = text.substr(0, text.find(field_separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return std::string(field);
  };
  LineCounts line{take(), take(), leading_number(take()), take()};
  CountArray counts{};
  for (std::uint64_t& count : counts) {
    const std::string field = take();
    std::from_chars(field.data(), field.data() + field.size(), count);
  }
  line.counts = std::bit_cast<Counts>(counts);
  return line;
}

}  // namespace cukiln::session
