#include "cpu/golden/kernel_writer.hpp"

#include "support/format.hpp"

namespace cukiln::golden {

using ptx::Space;

std::string KernelWriter::temporary(unsigned bits) {
  const char* stem = bits == 1    ? "p"
                     : bits == 8  ? "c"
                     : bits == 16 ? "h"
                     : bits == 32 ? "r"
                     : bits == 64 ? "d"
                                  : "q";
  std::string reg = formatted("%{}{}", stem, registers_++);
  declarations_ += formatted("  .reg .{} {};\n", bits == 1 ? "pred" : formatted("b{}", bits), reg);
  return reg;
}

std::string KernelWriter::add_column(Layout layout, Values values) {
  trial_.operands.push_back(&operand_column(layout, values, trial_.operands.size(), rows_));
  add(formatted("mad.wide.u32 %at, %row, {}, %in", layout.width));
  add(formatted("add.u64 %at, %at, {}", operand_bytes_));
  operand_bytes_ += layout.width * rows_;
  return "%at";
}

std::string KernelWriter::operand(Type type, unsigned bits) { return operand(type, bits, values_); }

std::string KernelWriter::operand(Type type, unsigned bits, Values values) {
  std::string reg = temporary(bits);
  const std::string address = add_column(Layout::of(type), bits == 1 ? Values::random : values);
  if (bits == 1) {
    add(formatted("ld.global.s32 %word, [{}]", address));
    add(formatted("setp.lt.s32 {}, %word, 0", reg));
  } else {
    add(formatted("ld.global.b{} {}, [{}]", bits, reg, address));
  }
  return reg;
}

std::string KernelWriter::result(std::string reg, Type type, unsigned bits) {
  const Layout layout = Layout::of(bits == 64 && bit_size(type) < 64 ? Type::b64 : type);
  trial_.results.push_back(layout);
  ending_ += formatted("  mad.wide.u32 %at, %row, {}, %out;\n", layout.width);
  if (bits == 1) ending_ += formatted("  selp.b32 %word, 1, 0, {};\n", reg);
  ending_ += formatted("  st.global.b{} [%at+{}], {};\n", bits == 1 ? 32 : bits, result_bytes_,
                       bits == 1 ? "%word" : reg);
  result_bytes_ += layout.width * rows_;
  return reg;
}

KernelWriter::Memory KernelWriter::memory(Layout layout, Space space, Values values) {
  Memory memory{layout, space, temporary(64), temporary(64)};
  const std::string source = add_column(layout, values);
  if (space == Space::global) {
    add(formatted("mov.u64 {}, {}", memory.cell, source));
    add(formatted("mad.wide.s32 {}, %lane, -{}, {}", memory.tile, layout.width, source));
    return memory;
  }
  const bool is_shared = space == Space::shared;
  const std::string variable = formatted("memory{}", registers_);
  declarations_ += formatted("  .{} .align 128 .b8 {}[{}];\n", name(space), variable,
                             layout.width * (is_shared ? 32 : 1));
  add(formatted("mov.u64 {}, {}", memory.tile, variable));
  add(formatted("mad.wide.u32 {}, %lane, {}, {}", memory.cell, is_shared ? layout.width : 0,
                memory.tile));
  for (std::size_t offset = 0; offset < layout.width; offset += 8) {
    add(formatted("ld.global.b64 %long, [{}+{}]", source, offset));
    add(formatted("st.{}.b64 [{}+{}], %long", name(space), memory.cell, offset));
  }
  add("bar.sync 0");
  return memory;
}

void KernelWriter::results_from(const Memory& memory, Type type) {
  const unsigned bits = bit_size(type) < 64 ? 32 : 64;
  ending_ += "  bar.sync 0;\n";
  for (std::size_t offset = 0; offset < memory.layout.width; offset += bits / 8) {
    const std::string reg = temporary(bits);
    ending_ +=
        formatted("  ld.{}.b{} {}, [{}+{}];\n", name(memory.space), bits, reg, memory.cell, offset);
    result(reg, type == Type::b128 ? Type::b64 : type, bits);
  }
}

std::string KernelWriter::generic_address(const std::string& address, Space space) {
  std::string reg = temporary(64);
  add(formatted("cvta.{}.u64 {}, {}", name(space), reg, address));
  return reg;
}

std::string KernelWriter::texture() {
  std::string reg = temporary(64);
  add(formatted("ld.param.u64 {}, [texture]", reg));
  return reg;
}

Trial KernelWriter::finish(std::string name, std::string& module) {
  trial_.name = std::move(name);
  trial_.kernel = formatted("trial_at_{}", module.size());
  trial_.rows = rows_;
  trial_.config = {.grid = rows_ / 32, .block = 32};
  module += formatted(R"(
// {}
.visible .entry {}(.param .u64 operands, .param .u64 results, .param .u64 texture) {{
  .reg .b32 %lane, %row, %word;
  .reg .b64 %in, %out, %at, %long;
{}  ld.param.u64 %in, [operands];
  ld.param.u64 %out, [results];
  mov.u32 %lane, %tid.x;
  mov.u32 %row, %ctaid.x;
  mad.lo.u32 %row, %row, 32, %lane;
{}{}}}
)",
                      trial_.name, trial_.kernel, declarations_, body_, ending_);
  return std::move(trial_);
}

}  // namespace cukiln::golden
