#pragma once

// Builds an op from a per-lane function. The function's signature gives the register types: `bool`
// is a predicate, and a first parameter of class type receives the op's options.

#include <utility>

#include "cpu/decode/operation.hpp"
#include "cpu/execute/block.hpp"
#include "cpu/lanes/instruction_sets.hpp"

namespace cukiln::cpu {
namespace lanewise {

inline constexpr auto lane_bits = [] {
  std::array<LaneMask, warp_size> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

/// The type that a literal takes where a `T` is expected.
template <class T>
inline constexpr ptx::Type literal_type = std::is_same_v<T, bool>     ? ptx::Type::pred
                                          : std::is_same_v<T, float>  ? ptx::Type::f32
                                          : std::is_same_v<T, double> ? ptx::Type::f64
                                          : sizeof(T) == 8            ? ptx::Type::b64
                                                                      : ptx::Type::b32;

template <class T>
CUKILN_INLINE inline T read(const Cell<T>* row, unsigned lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return (*row & lane_bits[lane]) != 0;
  } else {
    return static_cast<T>(row[lane]);
  }
}

struct NoOptions {};

template <auto function, class Settings, class Result, class... Sources>
struct Loops {
  static Operation describe(Handler handler, Options options) {
    return {handler, width_of(literal_type<Result>), {literal_type<Sources>...}, options};
  }

  /// Computes all 32 lanes, and stores only the active ones.
  template <class Set>
  CUKILN_INLINE static void run(const Op& op, Block& block) {
    run_rows<Set>(op, block, std::index_sequence_for<Sources...>());
  }

  /// Computes the active lanes one by one.
  static const Op* run_lanes(const Op& op, Block& block) {
    run_each(op, block, std::index_sequence_for<Sources...>());
    return &op + 1;
  }

 private:
  CUKILN_INLINE static Result call([[maybe_unused]] const Settings& settings,
                                   [[maybe_unused]] unsigned lane, const Cell<Sources>*... rows) {
    if constexpr (std::is_same_v<Settings, NoOptions>) {
      return function(read<Sources>(rows, lane)...);
    } else {
      return function(settings, read<Sources>(rows, lane)...);
    }
  }

  template <class Set>
  CUKILN_INLINE static void compute_row(const Settings& settings, LaneMask lanes,
                                        Cell<Result>* result, const Cell<Sources>*... rows) {
    if constexpr (std::is_same_v<Result, bool>) {
      // Flags as wide as the operands avoid repacking the vector comparison's result.
      using Flag = std::conditional_t<((sizeof(Sources) == 8) || ...), std::uint64_t, LaneMask>;
      alignas(64) std::array<Flag, warp_size> flags;
      for (unsigned i = 0; i < warp_size; ++i) flags[i] = call(settings, i, rows...) ? ~Flag{} : 0;
      set_predicate(result, Set::pack(flags.data()), lanes);
    } else {
      alignas(64) std::array<Cell<Result>, warp_size> values;
      for (unsigned i = 0; i < warp_size; ++i) {
        values[i] = static_cast<Cell<Result>>(call(settings, i, rows...));
      }
      Set::store(result, values.data(), lanes);
    }
  }

  template <class Set>
  CUKILN_INLINE static void compute_rows(const Settings settings, std::span<const Warp> warps,
                                         const Rows<Result> result, const Rows<Sources>... rows) {
    for (const Warp& warp : warps)
      compute_row<Set>(settings, warp.lanes, result[warp], rows[warp]...);
  }

  template <class Set, std::size_t... n>
  CUKILN_INLINE static void run_rows(const Op& op, Block& block, std::index_sequence<n...>) {
    compute_rows<Set>(op.options.as<Settings>(), block.active(), block.rows<Result>(op.slots[0]),
                      block.rows<Sources>(op.slots[1 + n])...);
  }

  template <std::size_t... n>
  static void run_each(const Op& op, Block& block, std::index_sequence<n...>) {
    const auto settings = op.options.as<Settings>();
    for (const Warp warp : block.active()) {
      compute_lanes(settings, warp.lanes, block.rows<Result>(op.slots[0])[warp],
                    block.rows<Sources>(op.slots[1 + n])[warp]...);
    }
  }

  static void compute_lanes(const Settings& settings, LaneMask lanes, Cell<Result>* result,
                            const Cell<Sources>*... rows) {
    for (const unsigned lane : Lanes(lanes)) {
      const Result value = call(settings, lane, rows...);
      if constexpr (std::is_same_v<Result, bool>) {
        set_predicate(result, value ? all_lanes : 0, lane_bit(lane));
      } else {
        result[lane] = static_cast<Cell<Result>>(value);
      }
    }
  }
};

template <auto function, class Result, class... Sources>
Loops<function, NoOptions, Result, Sources...> loops_of(Result (*)(Sources...));

template <auto function, class Result, class Settings, class... Sources>
  requires std::is_class_v<Settings>
Loops<function, Settings, Result, Sources...> loops_of(Result (*)(Settings, Sources...));

template <auto function>
using LoopsOf = decltype(loops_of<function>(function));

}  // namespace lanewise

/// For common operations. `function` also runs on inactive lanes, so any input must be safe.
template <auto function, class Settings = lanewise::NoOptions>
Operation vectorized(const Settings& settings = {}) {
  using Loops = lanewise::LoopsOf<function>;
  return Loops::describe(vector_handler<Loops>(), Options::of(settings));
}

/// For rare operations, and those that vectorisation would not speed up.
template <auto function, class Settings = lanewise::NoOptions>
Operation scalar(const Settings& settings = {}) {
  using Loops = lanewise::LoopsOf<function>;
  return Loops::describe(Loops::run_lanes, Options::of(settings));
}

}  // namespace cukiln::cpu
