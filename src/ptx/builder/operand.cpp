#include "ptx/builder/operand.hpp"

#include <cukiln/error.hpp>

#include <atomic>

#include "ptx/source.hpp"
#include "support/format.hpp"

namespace cukiln {

void ptx::fail_at(Site site, std::string_view message) {
  const std::string file = site.file != nullptr ? site.file : "";
  throw BuildError(
      file.empty() ? std::string(message) : formatted("{}:{}: {}", file, site.line, message),
      {.file = file, .line = site.line});
}

ptx::Type ptx::ir_type(builder::Scalar type) {
  return builder_types.at(static_cast<std::size_t>(type));
}

builder::Scalar ptx::builder_type(Type type) {
  return static_cast<builder::Scalar>(std::ranges::find(builder_types, type) -
                                      builder_types.begin());
}

std::uint32_t ptx::new_owner() {
  static std::atomic<std::uint32_t> last = 0;
  std::uint32_t owner = 0;
  while (owner == 0) owner = last.fetch_add(1, std::memory_order_relaxed) + 1;
  return owner;
}

namespace builder {

using IrKind = ptx::Operand::Kind;

Operand::Operand(float value)
    : Operand(ptx::public_operand(
          {.kind = IrKind::f32, .value = std::bit_cast<std::uint32_t>(value)})) {}

Operand::Operand(double value)
    : Operand(
          ptx::public_operand({.kind = IrKind::f64, .value = std::bit_cast<std::int64_t>(value)})) {
}

Operand Operand::integer(std::int64_t value) {
  return ptx::public_operand({.kind = IrKind::integer, .value = value});
}

Operand Operand::negated() const {
  ptx::Operand operand = ptx::ir_operand(*this);
  operand.is_negated = !operand.is_negated;
  return ptx::public_operand(operand, state_.owner);
}

Operand address(const Operand& base, std::int64_t offset) {
  ptx::Operand operand = ptx::ir_operand(base);
  operand.is_address = true;
  operand.value = static_cast<std::int64_t>(static_cast<std::uint64_t>(operand.value) + offset);
  return ptx::public_operand(operand, ptx::owner_of(base));
}

Operand special(std::string_view name, detail::Site site) {
  const std::size_t dot = name.find('.');
  if (auto found = ptx::find_special(name.substr(0, dot))) {
    if (ptx::is_vector(found->special)) {
      found->number = std::min<std::size_t>(std::string_view("xyzw").find(name.back()), 3);
    }
    if (ptx::name(*found) == name) {
      return ptx::public_operand({.kind = IrKind::special,
                                  .index = static_cast<ptx::Index>(found->special),
                                  .value = found->number});
    }
  }
  ptx::fail_at(site, ptx::in_quotes(name) + " is no special register, such as %tid.x or %laneid");
}

Operand part(const Operand& whole, std::string_view selector, detail::Site site) {
  ptx::Operand operand = ptx::ir_operand(whole);
  if (operand.kind != IrKind::reg || selector.size() < 2 || selector.size() > 5 ||
      (selector[0] != 'b' && selector[0] != 'h') ||
      selector.find_first_not_of("01234567", 1) != std::string_view::npos) {
    ptx::fail_at(site, "a part is of a register, and is named as b0, h1 or b3210");
  }
  operand.selector = {.bits = static_cast<std::uint8_t>(selector[0] == 'b' ? 8 : 16),
                      .count = static_cast<std::uint8_t>(selector.size() - 1)};
  for (const char digit : selector.substr(1)) {
    operand.selector.digits = operand.selector.digits * 16 + (digit - '0');
  }
  return ptx::public_operand(operand, ptx::owner_of(whole));
}

}  // namespace builder
}  // namespace cukiln
