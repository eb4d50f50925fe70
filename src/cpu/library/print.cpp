// Device printf. Reads each argument from device memory, and formats it with the host's snprintf.

#include "cpu/library/print.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "cpu/library/library.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

/// Caps width and precision at the size of a GPU's whole printf buffer.
constexpr long max_field_width = 1 << 20;

class Printer {
 public:
  Printer(Caller& caller, std::string_view format, Address arguments)
      : caller_(caller), rest_(format), arguments_(arguments) {}

  void run() {
    while (!rest_.empty()) {
      const std::size_t plain = std::min(rest_.find('%'), rest_.size());
      text += take(plain);
      if (!rest_.empty()) convert();
    }
  }

  std::string text;
  int argument_count = 0;

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_all_of(std::string_view characters) {
    return take(rest_.find_first_not_of(characters));
  }
  bool take_if(char expected) { return rest_.starts_with(expected) && !take(1).empty(); }

  template <class T>
  T next_argument() {
    offset_ = round_up(offset_, sizeof(T)) + sizeof(T);
    ++argument_count;
    return caller_.load<T>(arguments_ + offset_ - sizeof(T));
  }

  int take_number() {
    const long number =
        take_if('*') ? next_argument<int>()
                     : std::strtol(std::string(take_all_of("0123456789")).c_str(), nullptr, 10);
    return static_cast<int>(std::clamp(number, -max_field_width, max_field_width));
  }

  template <class T>
  void append(const std::string& conversion, T value) {
    const std::string format = '%' + flags_ + "*.*" + conversion;
    const int length = std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value);
    if (length <= 0) return;
    text.resize(text.size() + length);
    std::snprintf(&text[text.size() - length], length + 1, format.c_str(), width_, precision_,
                  value);
  }

  void append_text() {
    const auto address = next_argument<Address>();
    const std::size_t limit = precision_ < 0 ? std::string::npos : precision_;
    append("s", address == 0 ? "(null)" : caller_.load_text(address, limit).c_str());
  }

  void convert() {
    const std::string_view whole = rest_;
    take(1);
    flags_ = take_all_of("-+ #0");
    width_ = take_number();
    precision_ = take_if('.') ? take_number() : -1;
    const std::string_view size = take_all_of("hljztL");
    const std::string letter(take(1));
    const auto is_one_of = [&](std::string_view letters) {
      return !letter.empty() && letters.find(letter) != std::string_view::npos;
    };
    if (is_one_of("diouxX")) {
      if (size.empty() || size[0] == 'h') {
        append((size.empty() ? "" : size == "hh" ? "hh" : "h") + letter, next_argument<int>());
      } else {
        append("ll" + letter, next_argument<long long>());
      }
    } else if (is_one_of("eEfFgGaA")) {
      append(letter, next_argument<double>());
    } else if (is_one_of("c")) {
      append(letter, next_argument<int>());
    } else if (is_one_of("p")) {
      append(letter, reinterpret_cast<void*>(next_argument<Address>()));
    } else if (is_one_of("s")) {
      append_text();
    } else {
      text += is_one_of("%") ? "%" : whole.substr(0, whole.size() - rest_.size());
    }
  }

  Caller& caller_;
  std::string_view rest_;
  Address arguments_;
  std::size_t offset_ = 0;
  std::string flags_;
  int width_ = 0;
  int precision_ = -1;
};

struct Output {
  std::mutex mutex;
  Printing when = Printing::at_once;
  std::string held;
  std::chrono::steady_clock::time_point held_since;

  void flush() {
    if (when != Printing::never) std::fwrite(held.data(), 1, held.size(), stdout);
    held.clear();
  }
};

Output& output() {
  static const Immortal<Output> shared;
  return *shared;
}

}  // namespace

void set_printing(Printing when) {
  const std::lock_guard lock(output().mutex);
  // A GPU's driver also writes unasked, after a while.
  constexpr std::chrono::milliseconds delay{20};
  if (std::chrono::steady_clock::now() - output().held_since > delay) output().flush();
  output().when = when;
}

void flush_printed() {
  const std::lock_guard lock(output().mutex);
  if (!output().held.empty()) output().flush();
}

// As on a GPU, the result is the number of arguments.
int print_formatted(Caller& caller, Address format, Address arguments) {
  if (format == 0) return -1;
  const std::string pattern = caller.load_text(format);
  Printer printer(caller, pattern, arguments);
  printer.run();
  const std::lock_guard lock(output().mutex);
  if (output().held.empty()) output().held_since = std::chrono::steady_clock::now();
  output().held += printer.text;
  // A GPU loses what overflows its buffer.
  const bool is_full = output().held.size() > caller.context().limits.printf_buffer_size;
  if (is_full || output().when == Printing::at_once) output().flush();
  return printer.argument_count;
}

}  // namespace cukiln::cpu
