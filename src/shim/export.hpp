// Exports a function under a C symbol, given its parameter list.
#pragma once

#include <cstddef>
#include <tuple>

// What libcuda.so.1 exports beyond the driver API, for the runtimes.
extern "C" {
/// Bracket an exported call. A thread's outermost call names the reports, and decides whether the
/// null stream is the thread's own.
void cukiln_begin_call(const char* name, bool is_per_thread);
void cukiln_end_call();
bool cukiln_is_call_per_thread();
/// Reports why the current call is refused.
void cukiln_misuse(const char* reason);
/// Reports the function, once, and returns both APIs' status for "not supported".
unsigned cukiln_unsupported(const char* name);
}

namespace cukiln::shim {

class Call {
 public:
  Call(const char* name, bool is_per_thread) { cukiln_begin_call(name, is_per_thread); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { cukiln_end_call(); }
};

template <std::size_t index, class Signature>
struct Parameter;

template <std::size_t index, class... Types>
struct Parameter<index, void(Types...)> : std::tuple_element<index, std::tuple<Types...>> {};

}  // namespace cukiln::shim

// CUKILN_EACH(f, list...) is f(0, list...), f(1, list...) and so on, one for each item of the list.
// clang-format off
#define CUKILN_EACH(f, ...) __VA_OPT__(CUKILN_PICK(__VA_ARGS__, CUKILN_16, CUKILN_15, CUKILN_14, \
  CUKILN_13, CUKILN_12, CUKILN_11, CUKILN_10, CUKILN_9, CUKILN_8, CUKILN_7, CUKILN_6, CUKILN_5, \
  CUKILN_4, CUKILN_3, CUKILN_2, CUKILN_1, )(f, (__VA_ARGS__)))
#define CUKILN_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define CUKILN_1(f, list) f(0, list)
#define CUKILN_2(f, list) CUKILN_1(f, list), f(1, list)
#define CUKILN_3(f, list) CUKILN_2(f, list), f(2, list)
#define CUKILN_4(f, list) CUKILN_3(f, list), f(3, list)
#define CUKILN_5(f, list) CUKILN_4(f, list), f(4, list)
#define CUKILN_6(f, list) CUKILN_5(f, list), f(5, list)
#define CUKILN_7(f, list) CUKILN_6(f, list), f(6, list)
#define CUKILN_8(f, list) CUKILN_7(f, list), f(7, list)
#define CUKILN_9(f, list) CUKILN_8(f, list), f(8, list)
#define CUKILN_10(f, list) CUKILN_9(f, list), f(9, list)
#define CUKILN_11(f, list) CUKILN_10(f, list), f(10, list)
#define CUKILN_12(f, list) CUKILN_11(f, list), f(11, list)
#define CUKILN_13(f, list) CUKILN_12(f, list), f(12, list)
#define CUKILN_14(f, list) CUKILN_13(f, list), f(13, list)
#define CUKILN_15(f, list) CUKILN_14(f, list), f(14, list)
#define CUKILN_16(f, list) CUKILN_15(f, list), f(15, list)
// clang-format on

#define CUKILN_PARAMETER(index, list) shim::Parameter<index, void list>::type p##index
#define CUKILN_ARGUMENT(index, list) p##index
#define CUKILN_PARAMETERS(...) CUKILN_EACH(CUKILN_PARAMETER, __VA_ARGS__)
#define CUKILN_ARGUMENTS(...) CUKILN_EACH(CUKILN_ARGUMENT, __VA_ARGS__)

#define CUKILN_EXPORT_AS(symbol, name, is_per_thread, callee, ...) \
  extern "C" unsigned symbol(CUKILN_PARAMETERS(__VA_ARGS__)) {     \
    const shim::Call call(name, is_per_thread);                    \
    return callee(CUKILN_ARGUMENTS(__VA_ARGS__));                  \
  }

/// Defines `symbol` to return the status that `callee` does. Likewise its forms for the per-thread
/// default stream, of which the linker exports those that CUDA has. The parameters follow.
#define CUKILN_EXPORT(symbol, name, callee, ...)                             \
  namespace exported {                                                       \
  CUKILN_EXPORT_AS(symbol, name, false, callee, __VA_ARGS__)                 \
  CUKILN_EXPORT_AS(symbol##_ptsz, name, true, callee, __VA_ARGS__)           \
  extern "C" [[gnu::alias(#symbol "_ptsz")]] decltype(symbol) symbol##_ptds; \
  }

/// Defines `symbol` unless another file does.
#define CUKILN_FALLBACK(symbol) \
  extern "C" [[gnu::weak]] unsigned symbol() { return cukiln_unsupported(#symbol); }
