// Any text is either refused with a BuildError, or gives a module that survives printing.

#include <cukiln/error.hpp>

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "ptx/interface.hpp"
#include "ptx/parse.hpp"
#include "ptx/print.hpp"
#include "ptx/verify.hpp"

namespace ptx = cukiln::ptx;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  ptx::Module module;
  try {
    ptx::read_interface(text, "a.ptx");
  } catch (const cukiln::BuildError&) {  // NOLINT(bugprone-empty-catch): the parser has its turn.
  }
  try {
    module = ptx::parse_leniently(text, "a.ptx");
    ptx::verify_leniently(module);
    ptx::print(module);
    module = ptx::parse(text, "a.ptx");
    ptx::verify(module, text);
  } catch (const cukiln::BuildError&) {
    return 0;
  }
  const std::string printed = ptx::print(module);
  if (ptx::parse(printed, "a.ptx") == module) return 0;
  std::cerr << "This parses to another module:\n" << printed;
  std::abort();
}
