#include "jit/link/tools.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "driver/linking.hpp"
#include "driver/system.hpp"
#include "jit/diagnostics.hpp"
#include "jit/toolkit/libraries.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

/// The name and PTX to blame when a link's final step fails, since that log names no input. Its
/// line numbers refer to the only PTX input, or else to PTX that the linker generated.
std::pair<std::string, std::string_view> blamed_at_completion(const LinkRequest& request,
                                                              std::string_view log) {
  if (!contains(log, ", line ")) return {request.names(), {}};
  const auto is_assembled = [](const LinkInput& input) {
    return input.kind != InputKind::cubin && input.kind != InputKind::archive;
  };
  const auto first = std::ranges::find_if(request.inputs, is_assembled);
  if (std::ranges::count_if(request.inputs, is_assembled) == 1 && first->kind == InputKind::ptx) {
    return {first->name, first->bytes};
  }
  return {request.names() + " (as linked PTX)", {}};
}

class NvJitLinking {
 public:
  explicit NvJitLinking(std::vector<std::string> flags) {
    if (toolkit().number >= 12090) flags.emplace_back("-no-cache");
    status_ =
        api_.create(&handle_, static_cast<std::uint32_t>(flags.size()), c_strings(flags).data());
  }
  NvJitLinking(const NvJitLinking&) = delete;
  NvJitLinking& operator=(const NvJitLinking&) = delete;
  ~NvJitLinking() {
    if (handle_ != nullptr) api_.destroy(&handle_);
  }

  bool is_created() const { return status_ == 0; }

  void add(const LinkInput& input) {
    using enum NvJitLinkInput;
    const auto kind = input.kind == InputKind::ptx       ? ptx
                      : input.kind == InputKind::cubin   ? cubin
                      : input.kind == InputKind::lto_ir  ? lto_ir
                      : input.kind == InputKind::archive ? library
                                                         : fatbin;
    const std::size_t size = input.bytes.size() + (kind == ptx ? 1 : 0);
    if (api_.add(handle_, kind, input.bytes.data(), size, input.name.c_str()) != 0) {
      fail(input.name, kind == ptx ? input.bytes : "");
    }
  }

  Linked complete(const LinkRequest& request) {
    // Some errors show only in the log.
    const bool succeeded =
        api_.complete(handle_) == 0 && errors().find("error") == std::string::npos;
    if (!succeeded) {
      const auto [name, ptx] = blamed_at_completion(request, errors());
      fail(name, ptx);
    }
    return {request.output == LinkRequest::Output::ptx
                ? fetch_text(handle_, api_.ptx_size, api_.ptx)
                : fetch(handle_, api_.cubin_size, api_.cubin),
            tool(), fetch_text(handle_, api_.info_log_size, api_.info_log) + errors()};
  }

  [[noreturn]] void fail(const std::string& name, std::string_view ptx) const {
    throw link_error(name, errors(), ptx, tool());
  }

 private:
  static std::string tool() { return "nvJitLink " + toolkit().version; }

  std::string errors() const {
    return handle_ == nullptr ? "" : fetch_text(handle_, api_.error_log_size, api_.error_log);
  }

  const NvJitLink& api_ = nvjitlink();
  NvJitLinkHandle handle_ = nullptr;
  ToolStatus status_ = 0;
};

/// CUDA 12's nvJitLink accepts any architecture, then fails later or ends the process, so this
/// consults NVRTC's list of architectures instead.
bool cuda_12_knows(image::Architecture architecture) {
  if (architecture.variant == 'f' && toolkit().number < 12090) return false;
  try {
    return std::ranges::binary_search(nvrtc().architectures, architecture.capability);
  } catch (const DeviceError&) {
    return architecture.capability <= 90;  // No NVRTC: assume CUDA 12.0's range.
  }
}

std::optional<CUdevice> find_gpu(int capability) {
  const driver::System& system = driver::system();
  if (!system.info.problem.empty() || system.witness.has_forked()) return std::nullopt;
  const driver::Checked api(system.table);
  for (int i = 0; i < system.gpu_count; ++i) {
    CUdevice device = 0;
    int major = 0, minor = 0;
    api.cuDeviceGet(&device, i);
    api.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    api.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    if (major * 10 + minor == capability) return device;
  }
  return std::nullopt;
}

/// The driver's linker needs a context: the caller's, or else a temporarily retained primary one.
class LinkContext {
 public:
  LinkContext(const driver::Checked& api, int capability) : table_(api.table) {
    CUcontext context = nullptr;
    api.cuCtxGetCurrent(&context);
    if (context != nullptr) return;
    const CUdevice device = find_gpu(capability).value_or(0);
    api.cuDevicePrimaryCtxRetain(&context, device);
    device_ = device;
    table_.cuCtxPushCurrent(context);
  }
  LinkContext(const LinkContext&) = delete;
  LinkContext& operator=(const LinkContext&) = delete;
  ~LinkContext() {
    if (!device_) return;
    CUcontext context = nullptr;
    table_.cuCtxPopCurrent(&context);
    table_.cuDevicePrimaryCtxRelease(*device_);
  }

 private:
  const driver::Table& table_;
  std::optional<CUdevice> device_;
};

driver::JitOptions driver_options(const Assembly& assembly) {
  driver::JitOptions options;
  if (assembly.optimization) options.add(CU_JIT_OPTIMIZATION_LEVEL, *assembly.optimization);
  if (assembly.max_registers) options.add(CU_JIT_MAX_REGISTERS, *assembly.max_registers);
  if (assembly.debug) options.add(CU_JIT_GENERATE_DEBUG_INFO, 1);
  if (assembly.line_info && !assembly.debug) options.add(CU_JIT_GENERATE_LINE_INFO, 1);
  return options;
}

}  // namespace

std::string LinkRequest::names() const {
  std::vector<std::string_view> all;
  for (const LinkInput& input : inputs) {
    if (input.kind != InputKind::archive) all.emplace_back(input.name);
  }
  return joined(all);
}

bool nvjitlink_knows(image::Architecture architecture) {
  if (!nvjitlink().problem.empty()) return false;
  if (toolkit().number < 13000) return cuda_12_knows(architecture);
  return NvJitLinking({"-arch=" + architecture.machine_name()}).is_created();
}

bool nvjitlink_assembles() { return toolkit().number >= 13000; }

Linked link_with_nvjitlink(const LinkRequest& request) {
  if (!nvjitlink().problem.empty()) throw DeviceError(nvjitlink().problem);
  if (toolkit().number < 13000 && !cuda_12_knows(request.architecture)) {
    throw BuildError(formatted("{}: nvJitLink {} does not support {}", request.names(),
                               toolkit().version, request.architecture.machine_name()));
  }
  using enum LinkRequest::Output;
  std::vector<std::string> flags = request.assembly.flags();
  flags.push_back("-arch=" + request.architecture.machine_name());
  if (request.assembly.debug) flags.emplace_back("-g");
  if (request.assembly.verbose) flags.emplace_back("-verbose");
  if (request.output == relocatable_cubin) flags.emplace_back("-r");
  if (request.output == ptx) flags.emplace_back("-ptx");
  const auto is_lto_ir = [](const LinkInput& input) {
    return input.kind == InputKind::lto_ir || input.kind == InputKind::fatbin;
  };
  if (std::ranges::any_of(request.inputs, is_lto_ir)) flags.emplace_back("-lto");

  // nvJitLink's options apply to the whole link, so PTX with its own is assembled separately.
  std::vector<LinkInput> inputs = request.inputs;
  std::deque<Linked> assembled;
  std::string log;
  for (LinkInput& input : inputs) {
    if (input.kind != InputKind::ptx || input.assembly == request.assembly) continue;
    if (!nvjitlink_assembles()) {
      throw NeedsDriverLinker(
          formatted("{}: assembler options for one PTX input among several need a GPU, or "
                    "a newer CUDA than {}: set them for the whole build",
                    input.name, toolkit().version),
          {.file = input.name});
    }
    assembled.push_back(
        link_with_nvjitlink({{input}, request.architecture, input.assembly, relocatable_cubin}));
    input.kind = InputKind::cubin;
    input.bytes = assembled.back().bytes;
    log += assembled.back().log;
  }

  NvJitLinking linking(flags);
  if (!linking.is_created()) {
    throw BuildError(formatted("{}: nvJitLink {} does not support {}", request.names(),
                               toolkit().version, joined(flags, " ")));
  }
  for (const LinkInput& input : inputs) linking.add(input);
  Linked linked = linking.complete(request);
  linked.log.insert(0, log);
  return linked;
}

Linked link_with_driver(const LinkRequest& request) {
  const driver::Checked api(driver::system().usable_table());
  if (!request.assembly.ptxas_flags.empty()) {
    throw ArgumentError(formatted("the driver's linker cannot pass {} to ptxas; nvJitLink can",
                                  joined(request.assembly.ptxas_flags, " ")));
  }
  const LinkContext context(api, request.architecture.capability);
  driver::JitOptions options = driver_options(request.assembly);
  const char variant = request.architecture.variant;
  options.add(CU_JIT_TARGET, request.architecture.capability + (variant == 'a'   ? 0x10000
                                                                : variant == 'f' ? 0x20000
                                                                                 : 0));
  if (request.assembly.verbose) options.add(CU_JIT_LOG_VERBOSE, 1);
  driver::Linking linking(api, options);

  const std::string tool = "the driver for CUDA " + driver::system().info.version;
  const auto check = [&](CUresult status, const std::string& name, std::string_view ptx) {
    if (status == CUDA_SUCCESS) return;
    const std::string log = linking.error_log();
    throw link_error(name, log.empty() ? describe(api.table, status) : log, ptx, tool,
                     static_cast<int>(status));
  };
  for (const LinkInput& input : request.inputs) {
    const bool is_ptx = input.kind == InputKind::ptx;
    const CUjitInputType kind = is_ptx                           ? CU_JIT_INPUT_PTX
                                : input.kind == InputKind::cubin ? CU_JIT_INPUT_CUBIN
                                                                 : CU_JIT_INPUT_LIBRARY;
    const auto own_options = is_ptx ? driver_options(input.assembly) : driver::JitOptions();
    check(linking.add(kind, input.bytes, input.name, own_options), input.name,
          is_ptx ? input.bytes : "");
  }
  std::string_view cubin;
  const CUresult status = linking.complete(cubin);
  const auto [name, ptx] = blamed_at_completion(request, linking.error_log());
  check(status, name, ptx);
  return {std::string(cubin), tool, linking.info_log() + '\n' + linking.error_log()};
}

bool has_gpu(int capability) { return find_gpu(capability).has_value(); }

}  // namespace cukiln::jit
