#include <algorithm>
#include <array>
#include <bit>

#include "image/cubin.hpp"

namespace cukiln::image {
namespace {

// NVIDIA's section types. From sm_100 on, a second form of the code has its own tables.
constexpr std::uint32_t section_info = SHT_LOPROC, section_call_graph = SHT_LOPROC + 1,
                        section_prototypes = SHT_LOPROC + 2,
                        section_second_code = SHT_LOPROC + 0x16,
                        section_second_relocations = SHT_LOPROC + 0x82,
                        section_second_info = SHT_LOPROC + 0x83,
                        section_second_symbols = SHT_LOPROC + 0x85;

/// Validates one section of a cubin.
class SectionCheck {
 public:
  SectionCheck(const Elf& cubin, const Elf::Section& section)
      : cubin_(cubin), section_(section), header_(section.header), data_(section.data) {}

  void run() const {
    if (is_for_linker()) cubin_.section(header_.sh_link);
    switch (header_.sh_type) {
      case SHT_SYMTAB:
      case section_second_symbols: check_symbols(); break;
      case SHT_REL: check_relocations(sizeof(Elf64_Rel)); break;
      case SHT_RELA:
      case section_second_relocations: check_relocations(sizeof(Elf64_Rela)); break;
      default: break;
    }
    if (!is_for_linker()) return;
    check_header();
    if (header_.sh_type == section_info || header_.sh_type == section_second_info) check_info();
    if (header_.sh_type == section_call_graph) check_call_graph();
    if (header_.sh_type == section_prototypes) check_prototypes();
  }

 private:
  bool is_for_linker() const { return cubin_.header().e_type == ET_REL; }

  void require(bool condition, std::string_view what) const {
    if (!condition) data_.fail(formatted("its section {} has {}", section_.name, what));
  }

  void check_header() const {
    constexpr std::array<std::pair<std::string_view, std::uint32_t>, 9> types{
        {{".symtab", SHT_SYMTAB},
         {".strtab", SHT_STRTAB},
         {".shstrtab", SHT_STRTAB},
         {".text", SHT_PROGBITS},
         {".rel", SHT_REL},
         {".rela", SHT_RELA},
         {".nv.info", section_info},
         {".nv.callgraph", section_call_graph},
         {".nv.prototype", section_prototypes}}};
    for (const auto& [stem, type] : types) {
      const std::string_view name = section_.name;
      const bool is_named = name.starts_with(stem) && (name == stem || name[stem.size()] == '.');
      require(!is_named || header_.sh_type == type, "the wrong type");
    }
    require(header_.sh_type < SHT_NUM || header_.sh_type - SHT_LOPROC <= 0xFF, "no known type");
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (!std::ranges::all_of(section_.name, is_printable))
      data_.fail("a section's name is garbled");
    constexpr std::uint64_t most_alignment = 1 << 20, most_bytes = std::uint64_t{1} << 40;
    require(std::popcount(header_.sh_addralign) <= 1 && header_.sh_addralign <= most_alignment,
            "an impossible alignment");
    require(header_.sh_size <= most_bytes, "an impossible size");

    if (section_.name.starts_with(".text.")) {
      // The highest byte may hold the count of registers.
      const Elf64_Sym function = symbol(header_.sh_info & 0xFFFFFF);
      require(
          ELF64_ST_TYPE(function.st_info) == STT_FUNC &&
              (function.st_shndx == SHN_XINDEX || &cubin_.section(function.st_shndx) == &section_),
          "the code of no function");
    } else if (section_.name.starts_with(".nv.info.") ||
               section_.name.starts_with(".nv.constant0.")) {
      require(cubin_.section(header_.sh_info).name.starts_with(".text."), "no function");
    } else if ((header_.sh_flags & SHF_INFO_LINK) != 0 || header_.sh_type == section_info ||
               header_.sh_type == section_second_info) {
      cubin_.section(header_.sh_info);
    }
  }

  /// The upper bound for offsets into `section`. The code's second form is packed, so has none.
  static std::uint64_t extent_of(const Elf::Section& section) {
    return section.header.sh_type == section_second_code ? INT32_MAX : section.header.sh_size;
  }

  const Elf::Section& symbol_table() const {
    const Elf::Section& table = cubin_.section(header_.sh_link);
    require(table.header.sh_type == SHT_SYMTAB || table.header.sh_type == section_second_symbols,
            "no symbol table");
    return table;
  }

  Elf64_Sym symbol(std::uint64_t index) const {
    const Bytes table = symbol_table().data;
    require(index < table.size() / sizeof(Elf64_Sym), "a symbol that is out of range");
    return table.read<Elf64_Sym>(index * sizeof(Elf64_Sym));
  }

  void require_function(std::uint64_t index) const {
    require(ELF64_ST_TYPE(symbol(index).st_info) == STT_FUNC, "a function that is none");
  }

  void require_prototype(std::uint64_t offset) const {
    const Bytes names = cubin_.section(symbol_table().header.sh_link).data;
    require(offset < names.size(), "a prototype that is out of range");
    names.string(offset);
  }

  void check_symbols() const {
    require(header_.sh_entsize == sizeof(Elf64_Sym) && data_.size() % sizeof(Elf64_Sym) == 0,
            "part of a symbol");
    const Elf::Section& names = cubin_.section(header_.sh_link);
    require(names.header.sh_type == SHT_STRTAB, "no table of names");
    for (std::size_t offset = 0; offset < data_.size(); offset += sizeof(Elf64_Sym)) {
      const auto entry = data_.read<Elf64_Sym>(offset);
      names.data.string(entry.st_name);
      if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_XINDEX ||
          entry.st_shndx == SHN_ABS || entry.st_shndx == SHN_COMMON) {
        continue;
      }
      const Elf::Section& home = cubin_.section(entry.st_shndx);
      if (!is_for_linker()) continue;
      // Where a section has no bytes, a symbol's value may be its alignment.
      if (home.data.size() == 0) continue;
      const std::uint64_t extent = extent_of(home);
      require(entry.st_value <= extent && entry.st_size <= extent - entry.st_value,
              "a symbol that lies outside its section");
    }
  }

  void check_relocations(std::size_t step) const {
    require(data_.size() % step == 0, "part of a relocation");
    const std::uint64_t extent = extent_of(cubin_.section(header_.sh_info));
    for (std::size_t offset = 0; offset < data_.size(); offset += step) {
      const auto relocation = data_.read<Elf64_Rel>(offset);
      // In the finished cubins of NVRTC 12.0, the link to the symbol table is wrong.
      if (is_for_linker()) symbol(ELF64_R_SYM(relocation.r_info));
      require(relocation.r_offset < extent, "a relocation that is out of range");
      const std::uint32_t second_form = header_.sh_type == section_second_relocations ? 0x10000 : 0;
      require((ELF64_R_TYPE(relocation.r_info) & ~second_form) <= 0xFF,
              "a relocation of no known type");
    }
  }

  void check_info() const {
    constexpr unsigned imports = 0x0F;
    constexpr std::array<unsigned, 3> parameters_and_their_bank{0x17, 0x45, 0x0A};
    constexpr std::array<unsigned, 4> frame_stack_and_registers{0x11, 0x12, 0x23, 0x2F};
    for_each_attribute(&section_, [&](unsigned attribute, Bytes value) {
      if (std::ranges::count(parameters_and_their_bank, attribute) != 0) {
        symbol(value.slice(0, 8).read<std::uint32_t>(0));
      }
      if (std::ranges::count(frame_stack_and_registers, attribute) != 0) {
        require_function(value.slice(0, 8).read<std::uint32_t>(0));
      }
      for (std::size_t at = 0; attribute == imports && at < value.size(); at += 4) {
        symbol(value.read<std::uint32_t>(at));
      }
    });
  }

  /// The section holds 32-bit pairs, in parts that each start with (0, the part's negative id).
  void check_call_graph() const {
    constexpr int calls = -1, addresses_taken = -2, indirect_calls = -3, references = -4;
    constexpr int most_parts = 16;
    int part = 0;
    for (std::size_t offset = 0; offset < data_.size(); offset += 8) {
      const auto [first, second] = data_.read<std::array<std::uint32_t, 2>>(offset);
      if (first == 0) {
        part = static_cast<int>(second);
        require(part < 0 && part >= -most_parts, "a part of no known kind");
        continue;
      }
      require_function(first);
      if (part == calls || part == references) require_function(second);
      if (part == addresses_taken || part == indirect_calls) require_prototype(second);
      require(part != 0, "a call before its first part");
    }
  }

  void check_prototypes() const {
    for (std::size_t offset = 0; offset < data_.size(); offset += 8) {
      const auto [function, prototype] = data_.read<std::array<std::uint32_t, 2>>(offset);
      require_function(function);
      require_prototype(prototype);
    }
  }

  const Elf& cubin_;
  const Elf::Section& section_;
  const Elf64_Shdr& header_;
  Bytes data_;
};

}  // namespace

void check_cubin(const Elf& cubin) {
  for (const Elf::Section& section : cubin.sections()) {
    // Skips section 0, whose fields hold the values that overflow the ELF header.
    if (&section != &cubin.section(0)) SectionCheck(cubin, section).run();
  }
}

}  // namespace cukiln::image
