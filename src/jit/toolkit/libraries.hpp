#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// The functions of NVRTC and nvJitLink that cukiln calls. Each returns 0 for success.
namespace cukiln::jit {

using ToolStatus = unsigned;
using NvrtcProgram = struct NvrtcProgramState*;
using NvJitLinkHandle = struct NvJitLinkState*;

// clang-format off
#define CUKILN_NVRTC_FUNCTIONS(X) \
  X(version, nvrtcVersion, int*, int*) \
  X(architecture_count, nvrtcGetNumSupportedArchs, int*) \
  X(list_architectures, nvrtcGetSupportedArchs, int*) \
  X(create, nvrtcCreateProgram, NvrtcProgram*, const char*, const char*, int, const char* const*, \
    const char* const*) \
  X(destroy, nvrtcDestroyProgram, NvrtcProgram*) \
  X(add_name, nvrtcAddNameExpression, NvrtcProgram, const char*) \
  X(compile, nvrtcCompileProgram, NvrtcProgram, int, const char* const*) \
  X(lowered_name, nvrtcGetLoweredName, NvrtcProgram, const char*, const char**) \
  X(log_size, nvrtcGetProgramLogSize, NvrtcProgram, std::size_t*) \
  X(log, nvrtcGetProgramLog, NvrtcProgram, char*) \
  X(ptx_size, nvrtcGetPTXSize, NvrtcProgram, std::size_t*) \
  X(ptx, nvrtcGetPTX, NvrtcProgram, char*) \
  X(cubin_size, nvrtcGetCUBINSize, NvrtcProgram, std::size_t*) \
  X(cubin, nvrtcGetCUBIN, NvrtcProgram, char*) \
  X(lto_ir_size, nvrtcGetLTOIRSize, NvrtcProgram, std::size_t*) \
  X(lto_ir, nvrtcGetLTOIR, NvrtcProgram, char*)

// Null before CUDA 12.8.
#define CUKILN_NVRTC_PCH_FUNCTIONS(X) \
  X(pch_status, nvrtcGetPCHCreateStatus, NvrtcProgram) \
  X(pch_heap_size, nvrtcGetPCHHeapSize, std::size_t*) \
  X(set_pch_heap_size, nvrtcSetPCHHeapSize, std::size_t)

#define CUKILN_NVJITLINK_FUNCTIONS(X) \
  X(create, nvJitLinkCreate, NvJitLinkHandle*, std::uint32_t, const char**) \
  X(destroy, nvJitLinkDestroy, NvJitLinkHandle*) \
  X(add, nvJitLinkAddData, NvJitLinkHandle, NvJitLinkInput, const void*, std::size_t, const char*) \
  X(complete, nvJitLinkComplete, NvJitLinkHandle) \
  X(cubin_size, nvJitLinkGetLinkedCubinSize, NvJitLinkHandle, std::size_t*) \
  X(cubin, nvJitLinkGetLinkedCubin, NvJitLinkHandle, void*) \
  X(ptx_size, nvJitLinkGetLinkedPtxSize, NvJitLinkHandle, std::size_t*) \
  X(ptx, nvJitLinkGetLinkedPtx, NvJitLinkHandle, char*) \
  X(error_log_size, nvJitLinkGetErrorLogSize, NvJitLinkHandle, std::size_t*) \
  X(error_log, nvJitLinkGetErrorLog, NvJitLinkHandle, char*) \
  X(info_log_size, nvJitLinkGetInfoLogSize, NvJitLinkHandle, std::size_t*) \
  X(info_log, nvJitLinkGetInfoLog, NvJitLinkHandle, char*)
// clang-format on

enum class NvJitLinkInput : unsigned { cubin = 1, ptx = 2, lto_ir = 3, fatbin = 4, library = 6 };

#define CUKILN_TOOL_ENTRY(name, symbol, ...) ToolStatus (*name)(__VA_ARGS__) = nullptr;

struct Nvrtc {
  CUKILN_NVRTC_FUNCTIONS(CUKILN_TOOL_ENTRY)
  CUKILN_NVRTC_PCH_FUNCTIONS(CUKILN_TOOL_ENTRY)
  std::vector<int> architectures;  ///< The supported compute capabilities, ascending.
};

struct NvJitLink {
  CUKILN_NVJITLINK_FUNCTIONS(CUKILN_TOOL_ENTRY)
  std::string problem;  ///< Why it cannot be used; empty if it can.
};

#undef CUKILN_TOOL_ENTRY

/// The toolkit's NVRTC, loaded at the first call. Throws DeviceError if it is missing, or if the
/// parts around it are of another version.
const Nvrtc& nvrtc();

/// The toolkit's nvJitLink, loaded at the first call.
const NvJitLink& nvjitlink();

/// Reads one of a tool's outputs with its size and data getters; empty if there is none.
template <class Handle, class Byte>
std::string fetch(Handle handle, ToolStatus (*get_size)(Handle, std::size_t*),
                  ToolStatus (*get)(Handle, Byte*)) {
  std::size_t size = 0;
  if (get_size(handle, &size) != 0 || size == 0) return {};
  std::string bytes(size, '\0');
  return get(handle, bytes.data()) == 0 ? bytes : std::string();
}

/// Likewise for text, without its final NUL.
template <class Handle>
std::string fetch_text(Handle handle, ToolStatus (*get_size)(Handle, std::size_t*),
                       ToolStatus (*get)(Handle, char*)) {
  std::string text = fetch(handle, get_size, get);
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

std::vector<const char*> c_strings(const std::vector<std::string>& words);

}  // namespace cukiln::jit
