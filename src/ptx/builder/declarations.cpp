#include "ptx/builder/declarations.hpp"

#include "ptx/source.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::ptx {
namespace {

std::string_view declaration_mistake(Space space, const builder::Declaration& declaration) {
  constexpr std::size_t most_bytes = std::size_t{1} << 40;
  const std::size_t each = byte_size(ir_type(declaration.type)), alignment = declaration.alignment;
  if (declaration.type == builder::pred) return "is a predicate, which only a register can be";
  if (declaration.count > most_bytes / each) return "is larger than any device's memory";
  if (declaration.count == 0 && !declaration.is_external) return "has no elements";
  if (alignment != 0 && (!std::has_single_bit(alignment) || alignment > (1U << 30))) {
    return "has an alignment that is no power of two, or is too large";
  }
  if (declaration.is_external && (space == Space::local || space == Space::param)) {
    return "cannot be external in this state space";
  }
  if (declaration.initial.empty()) return {};
  if (declaration.is_external || (space != Space::global && space != Space::constant)) {
    return "has initial bytes, which only a global or a constant defined here can have";
  }
  if (each > 8 || declaration.type == builder::f16 || declaration.type == builder::f16x2) {
    return "has initial bytes, which PTX cannot write for this type: declare it as b8";
  }
  if (declaration.initial.size() > declaration.count * each) return "has too many initial bytes";
  return {};
}

}  // namespace

void check_identifier(std::string_view name, Site site) {
  const auto is_allowed = [](char c) {
    return is_word_character(c) && static_cast<unsigned char>(c) < 0x80;
  };
  if (!name.empty() && name != "_" && name != "WARP_SZ" && !is_digit(name[0]) && name[0] != '$' &&
      std::ranges::all_of(name, is_allowed)) {
    return;
  }
  fail_at(site, in_quotes(name) + " is no name: use letters, digits and underscores, as in C");
}

Variable make_variable(builder::Space space, const builder::Declaration& declaration, Site site) {
  static constexpr std::array spaces{Space::global, Space::constant, Space::shared, Space::local,
                                     Space::param};
  check_identifier(declaration.name, site);
  Variable variable{.name = std::string(declaration.name),
                    .space = spaces.at(static_cast<std::size_t>(space)),
                    .type = ir_type(declaration.type),
                    .linkage = declaration.is_external ? Linkage::external : Linkage::local,
                    .stated_alignment = static_cast<std::uint32_t>(declaration.alignment)};
  if (const auto mistake = declaration_mistake(variable.space, declaration); !mistake.empty()) {
    fail_at(site, formatted("{} {}", in_quotes(declaration.name), mistake));
  }
  // A one-byte struct, recognised by its explicit alignment, is declared as an array too.
  if (declaration.count != 1 || (declaration.type == builder::b8 && declaration.alignment != 0)) {
    variable.dimensions = {declaration.count};
  }
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(declaration.initial.data());
  variable.initial_bytes.assign(bytes, bytes + declaration.initial.size());
  return variable;
}

void apply_bounds(Function& kernel, const LaunchBounds& bounds, Site site) {
  constexpr std::size_t most_threads = 1024;
  const std::array<std::size_t, 3> block{bounds.block.x, bounds.block.y, bounds.block.z};
  const std::size_t threads = bounds.max_threads_per_block;
  const std::size_t blocks = bounds.min_blocks_per_multiprocessor;
  if (std::ranges::max(block) > most_threads || block[0] * block[1] * block[2] > most_threads ||
      threads > most_threads) {
    fail_at(site,
            formatted("the launch bounds allow more than a block's {} threads", most_threads));
  }
  if (block[0] != 0 && (threads != 0 || block[1] * block[2] == 0)) {
    fail_at(site, "launch bounds take a block that has threads or max_threads_per_block, not both");
  }
  if (blocks != 0 && block[0] == 0 && threads == 0) {
    fail_at(site, "min_blocks_per_multiprocessor needs a block or max_threads_per_block too");
  }
  if (block[0] != 0) std::ranges::copy(block, kernel.required_block.begin());
  if (threads != 0) kernel.max_block = {static_cast<unsigned>(threads), 1, 1};
  if (blocks != 0) kernel.directives.push_back(formatted(".minnctapersm {}", blocks));
}

}  // namespace cukiln::ptx
