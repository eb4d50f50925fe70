#pragma once

#include <cukiln/builder/function.hpp>
#include <cukiln/image.hpp>
#include <cukiln/lambda/kernels.hpp>
#include <cukiln/options.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace cukiln {

namespace runtime {
class ProgressState;
}

/// Counts the steps of running kernels, and asks them to stop. Copies are the same progress.
///
///     ck::Progress progress(device, total);
///     search.launch(config, progress, keys);
///     progress.wait([](auto done, auto total) { draw(done, total); });
///
/// In CUDA C++, `#include <cukiln/progress.cuh>` and take a `cukiln::Progress`, which has `advance`
/// and `cancelled`. A lambda captures this object, or takes a `Value<Progress>`.
class Progress {
 public:
  /// Receives the steps done and the total.
  using Callback = std::function<void(std::uint64_t done, std::uint64_t total)>;

  /// `total` is only reported, not enforced: the count may end above or below it.
  Progress(const Device& device, Size total);

  /// The steps so far. It never goes back, and is exact once the kernels have finished.
  std::uint64_t done() const;
  /// As given to the constructor.
  std::uint64_t total() const;
  /// Whether the streams that it was used on are idle. It never waits.
  bool is_done() const;

  /// Waits until `is_done`. It calls `callback` at first, then at each interval, and last with the
  /// exact count. It throws the kernel's fault, if there is one.
  void wait(const Callback& callback = {}, double interval_seconds = 0.02) const;

  /// Makes `cancelled` true in kernels, within a millisecond and permanently. It never blocks, and
  /// may be called from any thread and from a signal handler.
  void cancel() const noexcept;
  /// Whether `cancel` was called.
  bool is_cancelled() const noexcept;

  /// In a traced lambda, adds to the count.
  void advance(const Value<std::uint64_t>& steps = constant<std::uint64_t>(1)) const;
  /// In a traced lambda, whether to stop. Threads may learn it at different times.
  Value<bool> cancelled() const;

 private:
  friend struct detail::Access;

  std::shared_ptr<runtime::ProgressState> state_;
};

/// A Progress as the parameter of a traced kernel.
template <>
class Value<Progress> {
 public:
  using value_type = Progress;  ///< The type on the host.

  /// Captures it.
  Value(const Progress& progress);
  /// For the library.
  explicit Value(const detail::Source& from) : address_(from) {}

  /// Adds to the count.
  void advance(const Value<std::uint64_t>& steps = constant<std::uint64_t>(1)) const;
  /// Whether to stop.
  Value<bool> cancelled() const;

 private:
  Value<std::uint64_t> address_;
};

namespace detail {
Source declare_parameter(Recording& recording, std::type_identity<Value<Progress>>);
}

namespace builder {

/// Adds code that advances a Progress, which the kernel takes as a `u64`, by a `u64` or a literal.
void advance(const Function& function, const Register<u64>& progress, const Operand& steps = 1);
/// Adds code that tests for a cancel.
Register<pred> cancelled(const Function& function, const Register<u64>& progress);

}  // namespace builder

/// How to instrument a kernel.
struct ProgressOptions {
  /// After a cancel, skip the blocks that have not started.
  bool cancellable = true;
  /// For assembling the changed PTX: a register cap, for example, must be given again.
  BuildOptions build{};
};

/// An image in which an unmodified kernel takes a Progress after its own arguments, and advances it
/// for each block that finishes. Throws BuildError, with the reason, if that cannot be done: the
/// image has no PTX, say, or a block may wait for one that a cancel would skip.
///
///     ck::Kernel render = device.load(ck::with_progress(image, "render")).kernel("render");
///     render.launch({.grid = blocks, .block = 256}, pixels, progress);
Image with_progress(const Image& image, std::string_view kernel = {},
                    const ProgressOptions& options = {});

}  // namespace cukiln
