#pragma once

#include <string>

#include "driver/descriptors.hpp"
#include "driver/types.hpp"

namespace cukiln::driver {

// X(our name, the symbol in libcuda.so.1, parameter types...). Each returns a Status.
// clang-format off
#define CUKILN_DRIVER_FUNCTIONS(X) \
  X(init, cuInit, unsigned) \
  X(get_version, cuDriverGetVersion, int*) \
  X(get_error_name, cuGetErrorName, Status, const char**) \
  X(get_error_string, cuGetErrorString, Status, const char**) \
  \
  X(device_count, cuDeviceGetCount, int*) \
  X(device_get, cuDeviceGet, Device*, int) \
  X(device_name, cuDeviceGetName, char*, int, Device) \
  X(device_uuid, cuDeviceGetUuid_v2, Uuid*, Device) \
  X(device_pci_bus_id, cuDeviceGetPCIBusId, char*, int, Device) \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, Device) \
  X(device_attribute, cuDeviceGetAttribute, int*, DeviceAttribute, Device) \
  \
  X(primary_retain, cuDevicePrimaryCtxRetain, Context*, Device) \
  X(primary_release, cuDevicePrimaryCtxRelease_v2, Device) \
  X(context_create, cuCtxCreate_v2, Context*, unsigned, Device) \
  X(context_destroy, cuCtxDestroy_v2, Context) \
  X(context_current, cuCtxGetCurrent, Context*) \
  X(context_device, cuCtxGetDevice, Device*) \
  X(context_push, cuCtxPushCurrent_v2, Context) \
  X(context_pop, cuCtxPopCurrent_v2, Context*) \
  X(context_synchronize, cuCtxSynchronize, void) \
  X(context_limit, cuCtxGetLimit, std::size_t*, Limit) \
  X(context_set_limit, cuCtxSetLimit, Limit, std::size_t) \
  \
  X(memory_info, cuMemGetInfo_v2, std::size_t*, std::size_t*) \
  X(allocate, cuMemAlloc_v2, Address*, std::size_t) \
  X(free, cuMemFree_v2, Address) \
  X(pool_create, cuMemPoolCreate, Pool*, const PoolProperties*) \
  X(pool_destroy, cuMemPoolDestroy, Pool) \
  X(pool_set_attribute, cuMemPoolSetAttribute, Pool, PoolAttribute, void*) \
  X(pool_trim, cuMemPoolTrimTo, Pool, std::size_t) \
  X(allocate_async, cuMemAllocFromPoolAsync, Address*, std::size_t, Pool, Stream) \
  X(free_async, cuMemFreeAsync, Address, Stream) \
  X(allocate_managed, cuMemAllocManaged, Address*, std::size_t, unsigned) \
  X(prefetch, cuMemPrefetchAsync, Address, std::size_t, Device, Stream) \
  X(host_allocate, cuMemHostAlloc, void**, std::size_t, unsigned) \
  X(host_free, cuMemFreeHost, void*) \
  X(host_device_address, cuMemHostGetDevicePointer_v2, Address*, void*, unsigned) \
  X(pointer_attributes, cuPointerGetAttributes, unsigned, PointerAttribute*, void**, Address) \
  X(copy_to_device, cuMemcpyHtoDAsync_v2, Address, const void*, std::size_t, Stream) \
  X(copy_to_host, cuMemcpyDtoHAsync_v2, void*, Address, std::size_t, Stream) \
  X(copy_on_device, cuMemcpyDtoDAsync_v2, Address, Address, std::size_t, Stream) \
  X(copy_peer, cuMemcpyPeerAsync, Address, Context, Address, Context, std::size_t, Stream) \
  X(copy_rows, cuMemcpy3DAsync_v2, const RowCopy*, Stream) \
  X(fill_8, cuMemsetD8Async, Address, unsigned char, std::size_t, Stream) \
  X(fill_16, cuMemsetD16Async, Address, unsigned short, std::size_t, Stream) \
  X(fill_32, cuMemsetD32Async, Address, unsigned, std::size_t, Stream) \
  X(texture_create, cuTexObjectCreate, Texture*, const TextureSource*, const Sampler*, \
    const CUDA_RESOURCE_VIEW_DESC_st*) \
  X(texture_destroy, cuTexObjectDestroy, Texture) \
  \
  X(stream_create, cuStreamCreate, Stream*, unsigned) \
  X(stream_destroy, cuStreamDestroy_v2, Stream) \
  X(stream_query, cuStreamQuery, Stream) \
  X(stream_synchronize, cuStreamSynchronize, Stream) \
  X(stream_wait_event, cuStreamWaitEvent, Stream, Event, unsigned) \
  X(stream_call, cuLaunchHostFunc, Stream, void (*)(void*), void*) \
  X(event_create, cuEventCreate, Event*, unsigned) \
  X(event_destroy, cuEventDestroy_v2, Event) \
  X(event_record, cuEventRecord, Event, Stream) \
  X(event_query, cuEventQuery, Event) \
  X(event_synchronize, cuEventSynchronize, Event) \
  X(event_elapsed, cuEventElapsedTime, float*, Event, Event) \
  \
  X(link_create, cuLinkCreate_v2, unsigned, JitOption*, void**, Link*) \
  X(link_add, cuLinkAddData_v2, Link, JitInput, void*, std::size_t, const char*, unsigned, \
    JitOption*, void**) \
  X(link_complete, cuLinkComplete, Link, void**, std::size_t*) \
  X(link_destroy, cuLinkDestroy, Link) \
  X(module_load, cuModuleLoadDataEx, Module*, const void*, unsigned, JitOption*, void**) \
  X(module_unload, cuModuleUnload, Module) \
  X(module_function, cuModuleGetFunction, Function*, Module, const char*) \
  X(module_global, cuModuleGetGlobal_v2, Address*, std::size_t*, Module, const char*) \
  \
  X(function_attribute, cuFuncGetAttribute, int*, FunctionAttribute, Function) \
  X(function_set_attribute, cuFuncSetAttribute, Function, FunctionAttribute, int) \
  X(occupancy_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, Function, int, \
    std::size_t) \
  X(launch, cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, Stream, void**, void**) \
  X(launch_extended, cuLaunchKernelEx, const LaunchConfig*, Function, void**, void**) \
  \
  X(graph_create, cuGraphCreate, Graph*, unsigned) \
  X(graph_destroy, cuGraphDestroy, Graph) \
  X(graph_add_launch, cuGraphAddKernelNode_v2, Node*, Graph, const Node*, std::size_t, \
    const LaunchNode*) \
  X(graph_add_copy, cuGraphAddMemcpyNode, Node*, Graph, const Node*, std::size_t, const RowCopy*, \
    Context) \
  X(graph_add_fill, cuGraphAddMemsetNode, Node*, Graph, const Node*, std::size_t, const FillNode*, \
    Context) \
  X(graph_set_attribute, cuGraphKernelNodeSetAttribute, Node, LaunchAttributeId, \
    const LaunchAttributeValue*) \
  X(graph_instantiate, cuGraphInstantiateWithFlags, Replay*, Graph, unsigned long long) \
  X(replay_set_launch, cuGraphExecKernelNodeSetParams_v2, Replay, Node, const LaunchNode*) \
  X(replay_launch, cuGraphLaunch, Replay, Stream) \
  X(replay_destroy, cuGraphExecDestroy, Replay)
// clang-format on

/// The checks that the CPU device makes on request, as bits.
enum Check : unsigned { check_races = 1, check_uninitialized = 2 };

/// What the CPU device offers beyond the driver API. All null in a GPU's table.
struct Extension {
  /// The target to build for. It takes PTX alone and brings its own device runtime.
  const char* target = nullptr;
  /// Sets the checks of the current context, for memory and kernels that come afterwards.
  Status (*set_checks)(unsigned checks) = nullptr;
  /// Describes the fault that poisoned the current context, or gives null. The text lives as long
  /// as the context; `file` (likewise) and `line` give the faulting source line where it is known.
  const char* (*fault_report)(const char** file, int* line) = nullptr;
  /// Says why `module_function` refuses a kernel, or gives null. The text lives with the module.
  const char* (*kernel_refusal)(Module module, const char* name) = nullptr;
};

/// The driver API as a value: filled from libcuda.so.1, by the CPU device, or by a test.
struct Table {
#define CUKILN_TABLE_ENTRY(name, symbol, ...) Status (*name)(__VA_ARGS__) = nullptr;
  CUKILN_DRIVER_FUNCTIONS(CUKILN_TABLE_ENTRY)
#undef CUKILN_TABLE_ENTRY
  Extension extension;
};

/// `out of memory (CUDA_ERROR_OUT_OF_MEMORY)`.
std::string describe(const Table& table, Status status);

/// Throws DeviceError, saying that `action` failed and why, unless `status` is success.
void require(const Table& table, Status status, const char* action);

}  // namespace cukiln::driver
