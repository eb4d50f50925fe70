#include "shim/hooks/line_info.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace cukiln::hooks {
namespace {

using Compile = int (*)(void* program, int option_count, const char* const* options);

/// A process may load several toolkits. Each function has a slot, and a wrapper for that slot.
constexpr std::size_t slots = 16;
std::array<std::atomic<std::uintptr_t>, slots> compilers;

bool asks_for_debugging(std::string_view option) {
  return option == "-G" || option.ends_with("-device-debug");
}

bool asks_for_lines(const char* option) {
  const std::string_view text = option != nullptr ? option : "";
  return asks_for_debugging(text) || text == "-g" || text.ends_with("-lineinfo") ||
         text.ends_with("-generate-line-info");
}

/// nvcc warns of `-lineinfo` beside `-G`, which fails a build whose warnings are errors. The flag
/// is blanked in place, since the program's C library is not ours.
[[gnu::constructor]] void yield_to_debugging_nvcc(int count, char** arguments) {
  char* flags = std::getenv(nvcc_flags_variable);
  if (flags == nullptr || !std::string_view(flags).starts_with(line_info_flag)) return;
  if (count > 0 && std::string_view(arguments[0]).ends_with("nvcc") &&
      std::ranges::any_of(std::span(arguments, count), asks_for_debugging)) {
    std::memset(flags, ' ', std::strlen(line_info_flag));
  }
}

template <std::size_t slot>
int compile_with_lines(void* program, int count, const char* const* options) {
  const auto compile = reinterpret_cast<Compile>(compilers[slot].load());
  std::array<const char*, 4096> extended{line_info_flag};
  if (count < 0 || count >= std::ssize(extended) || (count > 0 && options == nullptr) ||
      std::ranges::any_of(std::span(options, count), asks_for_lines)) {
    return compile(program, count, options);
  }
  std::copy_n(options, count, extended.begin() + 1);
  return compile(program, count + 1, extended.data());
}

}  // namespace

std::uintptr_t with_line_info(std::uintptr_t compile) {
  static constexpr auto wrappers = []<std::size_t... slot>(std::index_sequence<slot...>) {
    return std::array{compile_with_lines<slot>...};
  }(std::make_index_sequence<slots>());
  for (std::size_t slot = 0; slot < wrappers.size(); ++slot) {
    std::uintptr_t held = 0;
    if (compilers[slot].compare_exchange_strong(held, compile) || held == compile) {
      return reinterpret_cast<std::uintptr_t>(wrappers[slot]);
    }
  }
  return compile;
}

}  // namespace cukiln::hooks
