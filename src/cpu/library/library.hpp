#pragma once

// Host implementations of the functions that kernels import from the driver and cudadevrt.

#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "cpu/execute/block.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// One thread's call of a library function. Its accesses to memory are checked like any other.
class Caller {
 public:
  Caller(const Op& op, Block& its_block, const Warp& warp, unsigned lane)
      : block(its_block), thread(warp.thread(lane)), op_(op), warp_(warp), lane_(lane) {}

  template <class T>
  T next_argument() {
    std::array<std::uint32_t, (sizeof(T) + 3) / 4> words;
    for (std::uint32_t& word : words) word = next_word();
    return std::bit_cast<T>(words);
  }

  template <class T>
  T load(Address address) {
    T value;
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  template <class T>
  void store(Address address, const T& value) {
    write(address, std::as_bytes(std::span(&value, 1)));
  }
  /// The text up to its NUL, or its first `limit` bytes.
  std::string load_text(Address address, std::size_t limit = std::string::npos);

  Fault fault(CUresult status, std::string_view what) const;
  Context& context() const;

  Block& block;
  const unsigned thread;

 private:
  std::uint32_t next_word();
  void read(Address address, std::span<std::byte> bytes);
  void write(Address address, std::span<const std::byte> bytes);

  const Op& op_;
  Warp warp_;
  unsigned lane_;
  unsigned words_taken_ = 0;
};

struct LibraryFunction {
  using Run = std::uint64_t (*)(Caller& caller);

  std::string_view name;
  Run run = nullptr;
  std::size_t argument_words = 0;
};

template <auto function>
struct Binding;

template <class Result, class... Parameters, Result (*function)(Caller&, Parameters...)>
struct Binding<function> {
  static constexpr std::size_t argument_words = (0 + ... + (sizeof(Parameters) / 4));

  static Result call(Caller& caller) {
    // Braced initialisation evaluates the arguments from left to right.
    return std::apply(function, std::tuple<Caller&, Parameters...>{
                                    caller, caller.next_argument<Parameters>()...});
  }
  static std::uint64_t run(Caller& caller) { return static_cast<std::uint64_t>(call(caller)); }
};

/// Binds `function`, whose parameters are a `Caller&` and then the device function's own.
template <auto function>
constexpr LibraryFunction library_function(std::string_view name) {
  return {name, Binding<function>::run, Binding<function>::argument_words};
}

/// Null if the device has none of that name.
const LibraryFunction* find_library_function(std::string_view name);

/// Options: a `LibraryFunction::Run`. Sources and results: the call's 32-bit words.
const Op* call_library(const Op& op, Block& block);

// The parts of the library.
int print_formatted(Caller& caller, Address format, Address arguments);
Address allocate_on_heap(Caller& caller, std::uint64_t size);
int free_on_heap(Caller& caller, Address address);
/// The device runtime's functions, named without the `cuda` or `__cudaCDP2` prefix.
std::span<const LibraryFunction> device_runtime_functions();

}  // namespace cukiln::cpu
