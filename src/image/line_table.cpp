#include "image/line_table.hpp"

#include "support/files.hpp"

namespace cukiln::image {
namespace {

// DW_LNS_* and DW_LNE_*. Inlined calls are NVIDIA's extension, which elfutils' dwarf.h lists.
enum class LineOpcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9
};
enum class ExtendedOpcode : std::uint8_t { end_sequence = 1, set_address = 2, inlined_call = 144 };

struct DwarfCursor {
  Bytes bytes;
  std::uint64_t at = 0;

  template <class T>
  T take() {
    at += sizeof(T);
    return bytes.read<T>(at - sizeof(T));
  }

  std::string_view string() {
    const std::string_view text = bytes.string(at);
    at += text.size() + 1;
    return text;
  }

  /// A LEB128 number. A negative one is in two's complement.
  std::uint64_t number(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
      const auto byte = take<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    bytes.fail("a number in its line table is too long");
  }
};

/// The symbols that the places in a section refer to.
using Relocations = std::map<std::uint64_t, std::uint64_t>;

Relocations relocations_of(const Elf& cubin, std::string_view name) {
  Relocations symbols;
  for (const auto& [prefix, size] :
       {std::pair{".rel", sizeof(Elf64_Rel)}, {".rela", sizeof(Elf64_Rela)}}) {
    const Elf::Section* section = cubin.find(std::string(prefix).append(name));
    for (std::size_t at = 0; section != nullptr && at < section->data.size(); at += size) {
      const auto entry = section->data.read<Elf64_Rel>(at);
      symbols[entry.r_offset] = ELF64_R_SYM(entry.r_info);
    }
  }
  return symbols;
}

/// One compilation unit's header, and the state machine that runs its program.
class LineProgram {
 public:
  explicit LineProgram(DwarfCursor& in) : in_(in) {
    end_ = in.take<std::uint32_t>();
    end_ += in.at;
    if (in.take<std::uint16_t>() > 3) in.bytes.fail("its line table is newer than DWARF 3");
    std::uint64_t start = in.take<std::uint32_t>();
    start += in.at;
    header_ = in.take<Header>();
    if (header_.line_range == 0) in.bytes.fail("its line table has no line range");
    while (operand_counts_.size() < header_.opcode_base) {
      operand_counts_.push_back(in.take<std::uint8_t>());
    }
    read_files();
    in.at = start;
  }

  void run(const Relocations& symbols, LineTable& table) {
    while (in_.at < end_) {
      const auto opcode = in_.take<std::uint8_t>();
      if (opcode >= header_.opcode_base) {
        state_.address += special_step(opcode);
        state_.line += header_.line_base + (opcode - header_.opcode_base) % header_.line_range;
        add_row(table);
        continue;
      }
      switch (static_cast<LineOpcode>(opcode)) {
        case LineOpcode::extended: run_extended(symbols); break;
        case LineOpcode::copy: add_row(table); break;
        case LineOpcode::advance_pc: state_.address += in_.number() * header_.step; break;
        case LineOpcode::advance_line: state_.line += in_.number(true); break;
        case LineOpcode::set_file: state_.file = in_.number(); break;
        case LineOpcode::const_add_pc: state_.address += special_step(255); break;
        case LineOpcode::fixed_advance_pc: state_.address += in_.take<std::uint16_t>(); break;
        default:
          for (int i = 0; i < operand_counts_[opcode]; ++i) in_.number();
      }
    }
  }

 private:
  struct Header {
    std::uint8_t step;
    std::uint8_t is_statement;
    std::int8_t line_base;
    std::uint8_t line_range;
    std::uint8_t opcode_base;
  };

  struct State {
    std::uint64_t symbol = 0, address = 0, file = 1, line = 1, caller = 0;
  };

  void read_files() {
    std::vector<std::string_view> folders{""};
    for (auto name = in_.string(); !name.empty(); name = in_.string()) folders.push_back(name);
    for (auto name = in_.string(); !name.empty(); name = in_.string()) {
      const std::uint64_t folder = in_.number();
      files_.push_back(path_within(folder < folders.size() ? folders[folder] : "", name));
      in_.number();  // Its time,
      in_.number();  // and its size.
    }
  }

  std::uint64_t special_step(unsigned opcode) const {
    return (opcode - header_.opcode_base) / header_.line_range * header_.step;
  }

  void run_extended(const Relocations& symbols) {
    std::uint64_t next = in_.number();
    next += in_.at;
    const auto opcode = in_.take<ExtendedOpcode>();
    if (opcode == ExtendedOpcode::end_sequence) state_ = {};
    if (opcode == ExtendedOpcode::inlined_call) state_.caller = in_.number();
    if (opcode == ExtendedOpcode::set_address) {
      if (symbols.contains(in_.at)) state_.symbol = symbols.at(in_.at);
      state_.address = in_.take<std::uint64_t>();
    }
    in_.at = next;
  }

  void add_row(LineTable& table) const {
    std::vector<LineRow>& rows = table[state_.symbol];
    rows.push_back({state_.address, state_.file < files_.size() ? files_[state_.file] : "",
                    static_cast<int>(state_.line),
                    state_.caller <= rows.size() ? state_.caller : 0});
  }

  DwarfCursor& in_;
  std::uint64_t end_ = 0;
  Header header_{};
  // Opcodes and files count from 1.
  std::vector<std::uint8_t> operand_counts_{0};
  std::vector<std::string> files_{""};
  State state_;
};

}  // namespace

LineTable read_line_table(const Elf& cubin, std::string_view section) {
  LineTable table;
  const Elf::Section* found = cubin.find(section);
  if (found == nullptr) return table;
  const Relocations symbols = relocations_of(cubin, section);
  for (DwarfCursor in{found->data}; in.at < in.bytes.size();) LineProgram(in).run(symbols, table);
  return table;
}

}  // namespace cukiln::image
