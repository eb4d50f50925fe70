#include "image/archive.hpp"

#include <charconv>

#include "support/text.hpp"

namespace cukiln::image {
namespace {

std::size_t decimal_field(Bytes field) {
  const std::string_view digits = trimmed(field.view());
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    field.fail("an archive member's header is garbled");
  }
  return value;
}

/// Detects an archive truncated between two members, using the offsets in the symbol index.
void check_index(Bytes index, Bytes archive) {
  const auto word = [&](std::size_t i) {
    return __builtin_bswap32(index.read<std::uint32_t>(4 * i));
  };
  if (const std::size_t count = word(0); count != 0) archive.slice(word(count), 1);
}

}  // namespace

std::vector<ArchiveMember> read_archive(Bytes archive) {
  constexpr std::size_t header_size = 60;
  std::vector<ArchiveMember> members;
  Bytes long_names = archive.slice(0, 0);
  for (std::size_t offset = archive_magic.size(); offset < archive.size();) {
    const Bytes header = archive.slice(offset, header_size);
    if (!header.view().ends_with("`\n")) archive.fail("an archive member's header is garbled");
    Bytes data = archive.slice(offset + header_size, decimal_field(header.slice(48, 10)));
    offset += header_size + data.size() + data.size() % 2;

    std::string_view name = trimmed(header.slice(0, 16).view());
    if (name == "//") long_names = data;
    if (name == "/") check_index(data, archive);
    if (name.starts_with("#1/")) {
      const std::size_t length = decimal_field(header.slice(3, 13));
      name = trimmed(data.slice(0, length).view());
      data = data.from(length);
    } else if (name.size() > 1 && name[0] == '/' && is_digit(name[1])) {
      name = long_names.from(decimal_field(header.slice(1, 15))).view();
      name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
    } else if (name.starts_with('/')) {
      continue;
    }
    if (name.ends_with('/')) name.remove_suffix(1);
    if (!name.starts_with("__.SYMDEF")) members.push_back({name, data});
  }
  return members;
}

}  // namespace cukiln::image
