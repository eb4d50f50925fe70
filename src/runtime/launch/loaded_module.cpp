#include "runtime/launch/loaded_module.hpp"

#include <cukiln/build.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

#include "driver/linking.hpp"
#include "image/program.hpp"
#include "image/source_locations.hpp"
#include "image/variants.hpp"
#include "jit/link/resolve.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "runtime/device/context.hpp"
#include "runtime/launch/function.hpp"
#include "runtime/memory/reclaim.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace cukiln::runtime {
namespace {

constexpr std::size_t smallest_module_bytes = std::size_t{256} << 10;

const image::Program& program_of(const Image& image) { return state_of(image); }

/// An image with no code, which declares one kernel.
Image image_of(const Signature& kernel, const Target& target) {
  const auto unit = image::seal({.name = "a borrowed function", .kernels = {kernel}});
  return detail::Access::make<Image>(image::make_program(target, false, {unit}, nullptr),
                                     BuildLog());
}

/// Whether the program is one module of PTX that the driver should assemble as it loads it. An
/// image that holds machine code from a compiler, or that needs a link, has to do without.
bool is_loaded_as_ptx(const image::Program& program, const Target& target) {
  if (program.is_relocatable || program.units.size() != 1 || target.is_ptx_only()) return false;
  const image::Unit& unit = *program.units[0];
  return program.target.is_ptx_only() && unit.cubin.empty() && suffers_from_linking(unit.ptx) &&
         unit.ptx_architecture.ptx_runs_on(target.capability()) &&
         !jit::needs_device_runtime(program.units[0]);
}

bool is_finished_for(const image::Program& program, const Target& target) {
  if (program.is_relocatable) return false;
  if (target.is_ptx_only()) return program.target == target;
  if (is_loaded_as_ptx(program, target)) return true;
  return program.linked && program.linked->cubin_architecture.cubin_runs_on(target.capability());
}

/// Whether a load failed because of the code, not the state of the device.
bool blames_code(CUresult status) {
  return status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_NO_BINARY_FOR_GPU ||
         status == CUDA_ERROR_INVALID_PTX || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
         status == CUDA_ERROR_NOT_FOUND || status == CUDA_ERROR_NOT_SUPPORTED ||
         status == CUDA_ERROR_INVALID_SOURCE;
}

/// NVIDIA's driver loads a module only between kernels, and meanwhile blocks other threads' calls,
/// even a poll that a thread needs before it can stop such a kernel. So we wait here instead. A
/// kernel that waits for this thread looks like a long kernel, so it only gets a warning.
void wait_for_running_kernels(Context& context, const std::string& names) {
  using namespace std::chrono_literals;
  auto warn_at = std::chrono::steady_clock::now() + 10s;
  // The rounds are limited, since other threads may keep the device busy for ever.
  for (int round = 0; round < 3; ++round) {
    std::vector<std::unique_ptr<const NativeEvent>> ends;
    for (const SharedQueue& queue : context.streams.in_reach()) {
      if (auto end = queue->is_idle() ? nullptr : queue->try_mark_end())
        ends.push_back(std::move(end));
    }
    if (ends.empty()) return;
    while (!std::ranges::all_of(ends, &NativeEvent::is_reached)) {
      std::this_thread::sleep_for(50us);
      if (std::chrono::steady_clock::now() < warn_at) continue;
      warn_at = std::chrono::steady_clock::time_point::max();
      log_message(LogLevel::warning,
                  formatted("loading {} waits for the kernels that are running. If one of them "
                            "waits for the host, load all kernels before launching it",
                            names));
    }
  }
}

}  // namespace

bool suffers_from_linking(std::string_view ptx) { return contains(ptx, "setmaxnreg."); }

LoadedModule::LoadedModule(Context& owner, Image built) : context(owner), image(std::move(built)) {
  if (context.target.is_ptx_only()) {
    link_and_load_ptx();
  } else {
    load_machine_code();
  }
}

LoadedModule::LoadedModule(Context& owner, CUfunction borrowed, const Signature& declared)
    : context(owner), image(image_of(declared, owner.target)), borrowed_function(borrowed) {}

LoadedModule::~LoadedModule() {
  if (borrowed_function != nullptr) return;
  context.deferred_releases.when_idle(
      [unload = context.table.cuModuleUnload, module = native_] { return unload(module); },
      std::max(image.cubin().size(), smallest_module_bytes));
}

void LoadedModule::load_machine_code() {
  const std::string names = image::input_names(program_of(image));
  wait_for_running_kernels(context, names);
  const void* code = image.cubin().data();
  std::string log;
  driver::JitOptions options;
  if (image.cubin().empty()) {
    code = program_of(image).units[0]->ptx.c_str();
    log.resize(std::size_t{16} << 10);
    options.add(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(log.data()));
    options.add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log.size() - 1);
  }
  const CUresult status = allocate_or_reclaim(context, [&] {
    return context.table.cuModuleLoadDataEx(&native_, code, options.size(), options.keys.data(),
                                            options.values.data());
  });
  if (status == CUDA_SUCCESS) return;
  if (!blames_code(status)) context.fail(status, "load " + names);
  if (log[0] != '\0') throw code_error(status, log.substr(0, log.find('\0')));

  std::string message = formatted("cannot load {} on {}: {}", names, context.info.name,
                                  describe(context.table, status));
  if (const int driver = driver::installed_version();
      jit::toolkit().number / 1000 > driver / 1000) {
    message += formatted(
        "\nThe toolkit is CUDA {}, but the driver is for CUDA {}: update the driver, "
        "or use a toolkit of its major version",
        jit::toolkit().version, driver::version_name(driver));
  }
  throw BuildError(message, {.status = static_cast<int>(status), .file = names});
}

void LoadedModule::link_and_load_ptx() {
  const image::Program& program = program_of(image);
  driver::Linking linking(context, {});
  const auto check = [&](CUresult status) {
    if (status == CUDA_SUCCESS) return;
    if (!blames_code(status)) context.fail(status, "load " + image::input_names(program));
    const std::string log = linking.error_log();
    throw code_error(status, log.empty() ? describe(context.table, status) : log);
  };
  for (const image::SharedUnit& unit : program.units) {
    check(linking.add(CU_JIT_INPUT_PTX, unit->ptx, unit->ptx_name()));
  }
  std::string_view linked;
  check(linking.complete(linked));
  check(context.table.cuModuleLoadDataEx(&native_, linked.data(), 0, nullptr, nullptr));
}

BuildError LoadedModule::code_error(CUresult status, const std::string& log) const {
  return image::with_source_locations(
      BuildError(std::string(trimmed(log)), {.status = static_cast<int>(status), .log = log}),
      program_of(image).units);
}

CUfunction LoadedModule::native_function(const Signature& signature) const {
  if (borrowed_function != nullptr) return borrowed_function;
  const Context::Current current(context);
  const char* symbol = signature.symbol.c_str();
  CUfunction function = nullptr;
  const CUresult status = context.table.cuModuleGetFunction(&function, native_, symbol);
  if (status == CUDA_SUCCESS) return function;
  const auto explain = context.table.extension.kernel_refusal;
  if (const char* log = explain && blames_code(status) ? explain(native_, symbol) : nullptr) {
    throw code_error(status, log);
  }
  context.fail(status, "load the kernel " + signature.name);
}

Function& LoadedModule::function(const Signature& signature) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Function>& function = functions_[&signature];
  if (!function) function = std::make_unique<Function>(*this, signature);
  return *function;
}

std::shared_ptr<LoadedModule> Modules::load(const Image& image) {
  const Context::Current current(context_);
  const image::Program& program = program_of(image);
  if (!program.variants.empty()) {
    return load(detail::Access::make<Image>(
        variant_for(detail::Access::state(image), context_.target), image.log()));
  }
  if (!program.has_state) {
    if (auto known = share(program.identity, nullptr)) return known;
  }
  context_.deferred_releases.make_room();
  const bool is_finished = is_finished_for(program, context_.target);
  Image finished = is_finished ? image : build(Input::image(image), context_.target);
  auto fresh = std::make_shared<LoadedModule>(context_, std::move(finished));
  fresh->usage.owner = fresh;
  return program.has_state ? fresh : share(program.identity, fresh);
}

std::shared_ptr<LoadedModule> Modules::share(const Hash& key,
                                             const std::shared_ptr<LoadedModule>& fresh) {
  std::shared_ptr<LoadedModule> module;
  std::vector<std::shared_ptr<LoadedModule>>
      evicted;  // Outlives the lock: unloading calls the driver.
  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) module = found->second.lock();
  if (!module && !fresh) return nullptr;
  if (!module) known_[key] = module = fresh;

  evicted = recent_.add(key, module);
  if (known_.size() > sweep_at_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * known_.size() + recent_modules;
  }
  return module;
}

}  // namespace cukiln::runtime
