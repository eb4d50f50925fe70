#include "image/containers.hpp"

#include <algorithm>
#include <unordered_set>

#include "image/archive.hpp"
#include "image/cubin.hpp"
#include "image/kind.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

void add_fatbins(Bytes bytes, const std::string& name, std::vector<Contained>& found) {
  for (std::vector<Piece>& pieces : read_fatbins(bytes)) found.push_back({name, std::move(pieces)});
}

void add_object(Bytes bytes, const std::string& name, std::vector<Contained>& found) {
  const Elf object(bytes);
  const Elf::Section* finished = object.find(".nv_fatbin");
  const Elf::Section* relocatable = object.find("__nv_relfatbin");
  // A linked program keeps its relocatable code beside the result of linking it.
  if (finished != nullptr && object.header().e_type != ET_REL) relocatable = nullptr;
  for (const Elf::Section* section : {relocatable, finished}) {
    if (section != nullptr) add_fatbins(section->data, name, found);
  }
}

void add_code(InputKind kind, Bytes bytes, const std::string& name, std::vector<Contained>& found) {
  if (kind == InputKind::fatbin) add_fatbins(bytes, name, found);
  if (kind == InputKind::object) add_object(bytes, name, found);
  if (kind == InputKind::cubin) {
    found.push_back({name, {{kind, cubin_architecture(Elf(bytes)), bytes}}});
  }
  if (kind == InputKind::lto_ir) {
    // Bounds-checks the options and the payload (whole words), whose offsets are in the header.
    bytes.slice(bytes.read<std::uint32_t>(16), 4);
    bytes.slice(bytes.read<std::uint32_t>(20), 4);
    found.push_back({name, {{kind, {}, bytes}}});
  }
}

void add_archive(Bytes bytes, const std::string& name, std::vector<Contained>& found) {
  for (const ArchiveMember& member : read_archive(bytes)) {
    const std::string member_name = formatted("{}({})", name, member.name);
    if (const auto kind = binary_kind(member.data.view())) {
      add_code(*kind, member.data, member_name, found);
    } else if (const auto format = foreign_format(member.data.view());
               format && contains(*format, "Windows")) {
      throw InputError(formatted("{} is a Windows library: {} is {}", name, member.name, *format),
                       {.file = name});
    }
  }
}

const Piece* best_piece(const Contained& contained, InputKind kind, const Target& target) {
  const auto rank = [&](const Piece& piece) { return preference(piece.architecture, target); };
  const Piece* best = nullptr;
  for (const Piece& piece : contained.pieces) {
    if (piece.kind != kind || !suits(kind, piece.architecture, target)) continue;
    if (best == nullptr || rank(piece) > rank(*best)) best = &piece;
  }
  return best;
}

void set_piece(Unit& unit, const Piece& piece) {
  if (piece.kind == InputKind::ptx) set_ptx(unit, decode_text(piece.unpack(), unit.name));
  if (piece.kind == InputKind::cubin) set_cubin(unit, piece.unpack());
  if (piece.kind != InputKind::lto_ir) return;
  unit.lto_ir = piece.unpack();
  if (unit.ptx.empty()) unit.ptx_architecture = piece.architecture;
}

}  // namespace

std::vector<Contained> read_container(InputKind kind, std::string_view bytes,
                                      const std::string& name) {
  std::vector<Contained> found;
  if (kind == InputKind::archive) {
    add_archive(Bytes(bytes, name), name, found);
  } else {
    add_code(kind, Bytes(bytes, name), name, found);
  }
  if (found.empty()) {
    throw InputError(
        formatted("{} is {} without device code: was it compiled by nvcc?", name, to_string(kind)),
        {.file = name});
  }
  return found;
}

std::pair<int, int> preference(Architecture code, const Target& target) {
  const bool stays_portable = target.is_ptx_only() && target.variant() == '\0';
  return {code.capability <= target.capability() ? code.capability : -code.capability,
          stays_portable ? -code.specificity() : code.specificity()};
}

Unit unpack_unit(const std::string& name, const Piece& piece) {
  Unit unit{.name = name};
  set_piece(unit, piece);
  return unit;
}

Unit choose_unit(const Contained& contained, const Target& target) {
  Unit unit{.name = contained.name};
  const Piece* ptx = best_piece(contained, InputKind::ptx, target);
  const Piece* cubin = best_piece(contained, InputKind::cubin, target);
  const Piece* lto_ir = best_piece(contained, InputKind::lto_ir, target);
  if (ptx == nullptr && cubin == nullptr && lto_ir == nullptr) {
    return unpack_unit(contained.name, contained.pieces.front());
  }
  if (ptx != nullptr) set_piece(unit, *ptx);
  if (cubin != nullptr) {
    // PTX for another target may define other symbols, and then does not describe this cubin.
    Unit machine = unpack_unit(contained.name, *cubin);
    std::unordered_set<std::string_view> symbols;
    for (const Signature& kernel : unit.kernels) symbols.insert(kernel.symbol);
    const auto in_ptx = [&](const Signature& kernel) { return symbols.contains(kernel.symbol); };
    const bool agrees =
        ptx != nullptr && machine.kernels.size() == unit.kernels.size() &&
        (ptx->architecture == cubin->architecture || std::ranges::all_of(machine.kernels, in_ptx));
    if (agrees) {
      set_cubin(unit, std::move(machine.cubin));
    } else {
      unit = std::move(machine);
    }
  }
  if (lto_ir != nullptr) set_piece(unit, *lto_ir);
  if (cubin != nullptr && cubin->architecture.variant != '\0') {
    unit.cubin_architecture = cubin->architecture;
  }
  return unit;
}

void require_code_for(const Contained& contained, const Target& target) {
  std::vector<std::string> offered;
  for (const Piece& piece : contained.pieces) {
    if (suits(piece.kind, piece.architecture, target)) return;
    offered.push_back(piece.target_name());
  }
  throw_no_code_for(contained.name, target, offered);
}

}  // namespace cukiln::image
