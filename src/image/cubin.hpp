// Reads a cubin's .nv.info attributes and its architecture, and validates its ELF.
#pragma once

#include "image/architecture.hpp"
#include "image/elf.hpp"

namespace cukiln::image {

/// Calls `visit(attribute, value)` for each record of an .nv.info or .nv.compat section.
template <class Visit>
void for_each_attribute(const Elf::Section* section, Visit visit) {
  constexpr std::uint8_t format_with_size = 4;
  for (std::size_t offset = 0; section != nullptr && offset < section->data.size();) {
    const Bytes record = section->data.from(offset);
    const auto format = record.read<std::uint8_t>(0);
    if (format == 0 || format > format_with_size) record.fail("an attribute has no known format");
    const bool has_size = format == format_with_size;
    const std::size_t size = has_size ? record.read<std::uint16_t>(2) : 0;
    visit(record.read<std::uint8_t>(1), has_size ? record.slice(4, size) : record.slice(2, 2));
    offset += 4 + size;
  }
}

/// Throws InputError unless every index, offset and alignment in `cubin` is valid, since NVIDIA's
/// linker uses them without checking.
void check_cubin(const Elf& cubin);

/// The GPU that a cubin is for. Throws InputError if `cubin` is another ELF file.
Architecture cubin_architecture(const Elf& cubin);

}  // namespace cukiln::image
