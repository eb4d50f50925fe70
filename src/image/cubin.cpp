#include "image/cubin.hpp"

#include <map>

#include "image/parameters.hpp"
#include "image/unit.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

// NVIDIA's extensions to ELF.
constexpr unsigned symbol_type_variable = 13;
constexpr unsigned symbol_is_kernel = 0x10;
constexpr unsigned symbol_space_mask = 0xE0, symbol_space_shared = 0x40;
constexpr unsigned attribute_accelerated = 0x09;
constexpr unsigned attribute_parameter = 0x17, attribute_large_parameter = 0x45;
constexpr unsigned attribute_registers = 0x2F, attribute_required_block = 0x10;
constexpr unsigned attribute_cluster = 0x3D, attribute_blocks_are_clusters = 0x5B;
constexpr std::size_t max_parameter_bytes = 32764;

std::vector<Parameter> read_parameters(const Elf::Section* info) {
  std::vector<Parameter> parameters;
  for_each_attribute(info, [&](unsigned attribute, Bytes value) {
    if (attribute != attribute_parameter && attribute != attribute_large_parameter) return;
    const std::size_t index = value.read<std::uint16_t>(4);
    const auto packed = value.read<std::uint32_t>(8);
    const std::size_t size = attribute == attribute_parameter ? packed >> 18 : packed & 0xFFFF;
    if (index >= info->data.size() / 16 || size > max_parameter_bytes) {
      value.fail("a kernel's parameter is out of range");
    }
    if (index >= parameters.size()) parameters.resize(index + 1);
    parameters[index] = {.type = {.size = size}, .spelling = counted(size, "byte")};
  });
  return parameters;
}

Symbol::Binding binding_of(const Elf64_Sym& symbol) {
  if (symbol.st_shndx == SHN_UNDEF) return Symbol::Binding::undefined;
  if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) return Symbol::Binding::local;
  const bool merges = ELF64_ST_BIND(symbol.st_info) == STB_WEAK || symbol.st_shndx == SHN_COMMON;
  return merges ? Symbol::Binding::weak : Symbol::Binding::strong;
}

/// Whether `symbol` is a function or variable of the program, not one that the tools added.
bool is_program_symbol(const Elf64_Sym& symbol, std::string_view name) {
  const unsigned type = ELF64_ST_TYPE(symbol.st_info);
  if (type != STT_FUNC && type != STT_OBJECT && type != symbol_type_variable) return false;
  if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_WEAK) return false;
  return !name.empty() && !name.starts_with('.') && !name.starts_with("__nv_reservedSMEM") &&
         name != "_param" && (symbol.st_other & symbol_space_mask) != symbol_space_shared;
}

void read_launch_shape(const Elf::Section* info, Signature& kernel) {
  using Shape = std::array<unsigned, 3>;
  Shape cluster{1, 1, 1};
  bool counts_clusters = false;
  for_each_attribute(info, [&](unsigned attribute, Bytes value) {
    if (attribute == attribute_required_block) kernel.required_block = value.read<Shape>(0);
    if (attribute == attribute_cluster) cluster = value.read<Shape>(0);
    counts_clusters |= attribute == attribute_blocks_are_clusters;
  });
  if (counts_clusters) kernel.grid_cluster = cluster;
}

/// From sm_90 on, a linked kernel's shared section starts with system-reserved shared memory.
std::size_t reserved_shared_bytes(const Elf& cubin) {
  return cubin.header().e_type != ET_REL && cubin_architecture(cubin).capability >= 90 ? 1024 : 0;
}

void read_symbols(const Elf& cubin, const Elf::Section& table, Unit& unit) {
  const std::size_t reserved = reserved_shared_bytes(cubin);
  const Bytes names = cubin.section(table.header.sh_link).data;
  std::map<std::string_view, const Elf::Section*, std::less<>> sections;
  for (const Elf::Section& section : cubin.sections()) sections.emplace(section.name, &section);
  const auto find = [&](const std::string& name) {
    const auto found = sections.find(name);
    return found == sections.end() ? nullptr : found->second;
  };
  std::map<std::size_t, int> registers;
  for_each_attribute(find(".nv.info"), [&](unsigned attribute, Bytes value) {
    if (attribute == attribute_registers)
      registers[value.read<std::uint32_t>(0)] = value.read<int>(4);
  });

  const std::size_t count = table.data.size() / sizeof(Elf64_Sym);
  for (std::size_t i = 0; i < count; ++i) {
    const auto symbol = table.data.read<Elf64_Sym>(i * sizeof(Elf64_Sym));
    const std::string name(names.string(symbol.st_name));
    if (!is_program_symbol(symbol, name)) continue;

    using enum Symbol::Role;
    const auto role = ELF64_ST_TYPE(symbol.st_info) != STT_FUNC   ? variable
                      : (symbol.st_other & symbol_is_kernel) != 0 ? kernel
                                                                  : function;
    unit.symbols.push_back({name, role, binding_of(symbol)});
    if (role != kernel || symbol.st_shndx == SHN_UNDEF) continue;
    const Elf::Section* info = find(".nv.info." + name);
    Signature signature = make_signature(name, read_parameters(info));
    read_launch_shape(info, signature);
    signature.registers = registers[i];
    if (const auto* shared = find(".nv.shared." + name)) {
      signature.shared_bytes = std::max<std::size_t>(shared->header.sh_size, reserved) - reserved;
    }
    unit.kernels.push_back(std::move(signature));
  }
}

}  // namespace

Architecture cubin_architecture(const Elf& cubin) {
  const Elf64_Ehdr& header = cubin.header();
  if (header.e_machine != EM_CUDA) cubin.section(0).data.fail("it is not a GPU's machine code");
  const bool is_old_layout = header.e_ident[EI_ABIVERSION] < 8;
  bool is_accelerated = (header.e_flags & (is_old_layout ? 0x800 : 0x8)) != 0;
  for_each_attribute(cubin.find(".nv.compat"), [&](unsigned attribute, Bytes value) {
    if (attribute == attribute_accelerated) is_accelerated = value.read<std::uint8_t>(0) != 0;
  });
  const int capability = static_cast<int>(header.e_flags >> (is_old_layout ? 0 : 8) & 0xFF);
  if (capability < 10) cubin.section(0).data.fail("it names no GPU");
  if (is_accelerated) return {capability, 'a'};
  // Only the command line in the toolkit's note distinguishes a family cubin from a plain one.
  const Architecture family{capability, 'f'};
  const Elf::Section* note = cubin.find(".note.nv.tkinfo");
  const bool is_family = note != nullptr && contains(note->data.view(), family.machine_name());
  return is_family ? family : Architecture{capability};
}

void set_cubin(Unit& unit, std::string bytes) {
  const Bytes file(bytes, unit.name);
  const Elf cubin(file);
  unit.cubin_architecture = cubin_architecture(cubin);
  unit.is_cubin_finished = cubin.header().e_type != ET_REL;
  const Elf::Section* table = cubin.find(".symtab");
  if (table == nullptr) file.fail("it has no symbol table");

  check_cubin(cubin);
  Unit found;
  read_symbols(cubin, *table, found);
  if (unit.ptx.empty()) {
    unit.symbols = std::move(found.symbols);
    unit.kernels = std::move(found.kernels);
  } else {
    copy_resources(found.kernels, unit.kernels);
  }
  unit.cubin = std::move(bytes);
}

}  // namespace cukiln::image
