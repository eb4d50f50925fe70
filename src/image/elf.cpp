#include "image/elf.hpp"

#include <algorithm>

namespace cukiln::image {

Elf::Elf(Bytes file) : file_(file), header_(file.read<Elf64_Ehdr>(0)) {
  if (!file.view().starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
      header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    file.fail("it is not 64-bit little-endian ELF");
  }
  if (header_.e_shoff == 0 || header_.e_shentsize != sizeof(Elf64_Shdr)) {
    file.fail("it has no section table");
  }
  // A section count or index too large for the ELF header is stored in section 0's header.
  const auto first = file.read<Elf64_Shdr>(header_.e_shoff);
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
  const std::size_t names = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link;

  const Bytes table = file.from(header_.e_shoff);
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto entry = table.read<Elf64_Shdr>(i * sizeof(Elf64_Shdr));
    const Bytes data =
        occupies_file(entry) ? file.slice(entry.sh_offset, entry.sh_size) : file.slice(0, 0);
    sections_.push_back({entry, {}, data});
  }
  const Bytes name_table = section(names).data;
  for (Section& entry : sections_) entry.name = name_table.string(entry.header.sh_name);

  for (std::size_t i = 0; i < header_.e_phnum; ++i) {
    const auto segment = file.from(header_.e_phoff).read<Elf64_Phdr>(i * sizeof(Elf64_Phdr));
    file.slice(segment.p_offset, segment.p_filesz);
  }
}

bool Elf::occupies_file(const Elf64_Shdr& section) const {
  if (section.sh_type == SHT_NULL || section.sh_type == SHT_NOBITS) return false;
  // Relocatable cubins have their own types for uninitialised global, local and shared memory.
  constexpr std::array zeroed{0x7U, 0x9U, 0xAU, 0x15U};
  return header_.e_machine != EM_CUDA ||
         std::ranges::find(zeroed, section.sh_type - SHT_LOPROC) == zeroed.end();
}

const Elf::Section& Elf::section(std::size_t index) const {
  if (index >= sections_.size()) file_.fail(formatted("it has no section {}", index));
  return sections_[index];
}

const Elf::Section* Elf::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view cubin_at(const char* start) {
  const auto header = Bytes({start, sizeof(Elf64_Ehdr)}, {}).read<Elf64_Ehdr>(0);
  return {start, std::max({sizeof header, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                           header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr)})};
}

}  // namespace cukiln::image
