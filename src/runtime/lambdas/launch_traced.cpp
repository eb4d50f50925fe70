// Where a trace meets a device.

#include <cukiln/build.hpp>
#include <cukiln/lambda/kernels.hpp>
#include <cukiln/source_code.hpp>

#include <algorithm>

#include "runtime/allocation.hpp"
#include "runtime/function.hpp"
#include "runtime/launch_shape.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "trace/checks/checks.hpp"
#include "trace/lower.hpp"
#include "trace/recorder.hpp"

namespace cukiln {

namespace runtime {

/// A loaded kernel, with the signature that its lambda declares.
struct TracedKernel {
  TracedKernel(std::shared_ptr<LoadedModule> loaded, Signature declared)
      : module(std::move(loaded)), signature(std::move(declared)), function(*module, signature) {}

  const std::shared_ptr<LoadedModule> module;
  const Signature signature;
  mutable Function function;
  Hash key;  ///< Of its whole trace.
};

}  // namespace runtime

namespace {

using runtime::Context;
using runtime::TracedKernel;
using trace::Recorder;

Parameter declared_parameter(const detail::Argument& described) {
  std::string spelling =
      described.name.empty() ? to_string(described.type) : detail::spell_type(described.name);
  if (described.form == detail::Argument::Form::value) {
    return {.type = described.type, .spelling = std::move(spelling)};
  }
  return {type_of<void*>, described.type, described.is_const,
          formatted("{}{}*", described.is_const ? "const " : "", spelling)};
}

/// The CPU device is there to find mistakes.
bool retraces(const Context& context) { return context.target.is_cpu(); }

std::shared_ptr<TracedKernel> build_traced(Context& context, const Recorder& recorder,
                                           TraceOptions options) {
  options.line_info |= context.target.is_cpu();
  trace::warn_of_mistakes(recorder, retraces(context));
  const builder::Module module = trace::lower(recorder.tape, options, context.info.capability);
  std::string text = module.text();
  if (!context.target.is_cpu())
    trace::check_capability(recorder.tape, options, text, context.info.capability);
  log_message(LogLevel::debug, formatted("building the traced kernel {}:\n{}", options.name, text));
  const Input input = Input::ptx(std::move(text), module.name());
  const Context::Current current(context);
  // The driver needs no toolkit, and so no time to find and load one.
  const Image image =
      build(input, context.target, {.line_info = options.line_info, .link_tool = LinkTool::driver});
  Signature signature = image.kernel();
  std::ranges::transform(recorder.parameters, signature.parameters.begin(), declared_parameter);
  return std::make_shared<TracedKernel>(context.modules.load(image), std::move(signature));
}

std::shared_ptr<const TracedKernel> find_or_build(Context& context, const Recorder& recorder,
                                                  const TraceOptions& options) {
  const Recorder::Tail& tail = recorder.tail;
  if (tail.known && !retraces(context)) return tail.known;
  const Hash key = recorder.tape.hash(options);
  if (tail.known && tail.known->key != key) {
    throw BuildError(
        formatted("{}: one head has led to two kernels: what ck::unless_cached depends on must be "
                  "traced before it, as a ck::constant if need be",
                  options.name));
  }
  std::shared_ptr<const TracedKernel> kernel = context.traced_kernels.find(key);
  if (!kernel) {
    const auto built = build_traced(context, recorder, options);
    built->key = key;
    context.traced_kernels.add(key, kernel = built);
  }
  if (tail.head && tail.head_arguments == recorder.arguments.size())
    context.traced_kernels.add(*tail.head, kernel);
  return kernel;
}

/// Launches of one trace, with what it has captured.
class TracedLaunch {
 public:
  TracedLaunch(const Device& device, Recorder& recorder, const Stream& stream,
               const TraceOptions& options)
      : context_(runtime::state_of(device)),
        recorder_(recorder),
        queue_(context_.queue_for(stream)) {
    recorder.check_complete();
    for (const auto& allocation : recorder.allocations) {
      if (allocation->context.get() == &context_) continue;
      throw ArgumentError(formatted("{}: it uses a buffer of another Device ({}) than its own ({})",
                                    options.name, allocation->context->info.id, context_.info.id));
    }
    kernel_ = find_or_build(context_, recorder, options);
  }

  runtime::Function& function() const { return kernel_->function; }

  void start(const LaunchConfig& config) const {
    if (!check_shape(function(), config)) return;
    for (const auto& allocation : recorder_.allocations) {
      allocation->usage.note(queue_, context_.streams);
    }
    function().start(config, queue_, recorder_.argument_addresses());
  }

 private:
  Context& context_;
  Recorder& recorder_;
  const runtime::Queue& queue_;
  std::shared_ptr<const TracedKernel> kernel_;
};

std::size_t blocks_to_cover(std::size_t threads, std::size_t each) {
  return threads == 0 ? 0 : (threads - 1) / each + 1;
}

}  // namespace

void detail::Recording::aim_at(const Device& device, const TraceOptions& options) {
  recorder_->tail = {&device, &options};
}

bool detail::begin_tail() {
  Recorder& recorder = Recorder::current();
  Recorder::Tail& tail = recorder.tail;
  if (tail.head) recorder.fail("a kernel can have only one ck::unless_cached");
  if (tail.device == nullptr) return !tail.is_left_out;
  tail.head_length = recorder.tape.nodes.size();
  Context& context = runtime::state_of(*tail.device);
  recorder.add({.detail = 1});  // No whole kernel has the same hash as a head.
  tail.head = recorder.tape.hash(*tail.options);
  tail.head_arguments = recorder.arguments.size();
  tail.known = context.traced_kernels.find(*tail.head);
  return !tail.known || retraces(context);
}

void detail::end_tail() {
  Recorder& recorder = Recorder::current();
  recorder.tail.end = recorder.tape.nodes.size();
}

Kernel detail::Recording::to_kernel(const Device& device, const TraceOptions& options) {
  Context& context = runtime::state_of(device);
  recorder_->check_complete();
  const auto kernel = context.hold(build_traced(context, *recorder_, options));
  return Access::make<Kernel>(std::shared_ptr<runtime::Function>(kernel, &kernel->function));
}

void detail::Recording::launch(const Device& device, const LaunchConfig& config,
                               const TraceOptions& options) {
  TracedLaunch(device, *recorder_, config.stream, options).start(config);
}

void detail::Recording::launch(const Device& device, const Dim3& extent, const Stream& stream,
                               const TraceOptions& options) {
  const TracedLaunch traced(device, *recorder_, stream, options);
  const Dim3 block = covering_block(traced.function(), extent, 0);
  const Dim3 grid{blocks_to_cover(extent.x, block.x), blocks_to_cover(extent.y, block.y),
                  blocks_to_cover(extent.z, block.z)};
  if (grid.x == 0 || grid.y == 0) return;

  // A grid is far shorter in y and z than in x, so it may take several.
  const Dim3& most = traced.function().context.info.max_grid;
  for (std::size_t z = 0; z < grid.z; z += most.z) {
    for (std::size_t y = 0; y < grid.y; y += most.y) {
      recorder_->set_origin(y * block.y, z * block.z);
      traced.start({.grid = {grid.x, std::min<std::size_t>(grid.y - y, most.y),
                             std::min<std::size_t>(grid.z - z, most.z)},
                    .block = block});
    }
  }
}

}  // namespace cukiln
