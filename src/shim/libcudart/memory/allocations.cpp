// Allocation of each kind, and what is known of a pointer.

#include <array>

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {
namespace {

constexpr int invalid_device_id = -2;

}  // namespace

CUDART_FUNCTION(cudaMalloc, void** pointer, std::size_t size) {
  out(pointer) = nullptr;
  if (size > 0) cuMemAlloc(as_addresses(pointer), size);
}

CUDART_FUNCTION(cudaMallocPitch, void** pointer, std::size_t* pitch, std::size_t width,
                std::size_t height) {
  out(pointer) = nullptr;
  out(pitch) = 0;
  if (width > 0 && height > 0) cuMemAllocPitch(as_addresses(pointer), pitch, width, height, 4);
}

CUDART_FUNCTION(cudaMalloc3D, cudaPitchedPtr* rows, cudaExtent extent) {
  out(rows) = {nullptr, 0, extent.width, extent.height};
  require(extent.depth == 0 || extent.height <= SIZE_MAX / extent.depth, cudaErrorMemoryAllocation);
  cudaMallocPitch(&rows->ptr, &rows->pitch, extent.width, extent.height * extent.depth);
}

CUDART_FUNCTION(cudaMallocManaged, void** pointer, std::size_t size, unsigned flags) {
  out(pointer) = nullptr;
  if (size > 0) cuMemAllocManaged(as_addresses(pointer), size, flags);
}

CUDART_FUNCTION(cudaFree, void* pointer) { cuMemFree(address_of(pointer)); }

CUDART_FORWARD(cudaMemGetInfo, cuMemGetInfo, std::size_t*, std::size_t*)
CUDART_FORWARD(cudaMallocHost, cuMemAllocHost, void**, std::size_t)
CUDART_FORWARD(cudaHostAlloc, cuMemHostAlloc, void**, std::size_t, unsigned)
CUDART_FORWARD(cudaFreeHost, cuMemFreeHost, void*)
CUDART_FORWARD(cudaHostRegister, cuMemHostRegister, void*, std::size_t, unsigned)
CUDART_FORWARD(cudaHostUnregister, cuMemHostUnregister, void*)

CUDART_FUNCTION(cudaHostGetDevicePointer, void** on_device, void* pointer, unsigned flags) {
  cuMemHostGetDevicePointer(as_addresses(on_device), pointer, flags);
}

CUDART_FORWARD(cudaHostGetFlags, cuMemHostGetFlags, unsigned*, void*)

CUDART_FUNCTION(cudaMemRangeGetAttribute, void* data, std::size_t data_bytes,
                CUmem_range_attribute attribute, const void* pointer, std::size_t size) {
  cuMemRangeGetAttribute(data, data_bytes, attribute, address_of(pointer), size);
}

CUDART_FUNCTION(cudaMemRangeGetAttributes, void** data, std::size_t* data_bytes,
                CUmem_range_attribute* attributes, std::size_t count, const void* pointer,
                std::size_t size) {
  cuMemRangeGetAttributes(data, data_bytes, attributes, count, address_of(pointer), size);
}

CUDART_FUNCTION(cudaStreamAttachMemAsync, CUstream stream, void* pointer, std::size_t size,
                unsigned flags) {
  cuStreamAttachMemAsync(stream, address_of(pointer), size, flags);
}

CUDART_FUNCTION(cudaIpcGetMemHandle, CUipcMemHandle* handle, void* pointer) {
  cuIpcGetMemHandle(handle, address_of(pointer));
}

CUDART_FUNCTION(cudaIpcOpenMemHandle, void** pointer, CUipcMemHandle handle, unsigned flags) {
  cuIpcOpenMemHandle(as_addresses(pointer), handle, flags);
}

CUDART_FUNCTION(cudaIpcCloseMemHandle, void* pointer) { cuIpcCloseMemHandle(address_of(pointer)); }

CUDART_FUNCTION(cudaGetSymbolAddress, void** pointer, const void* symbol) {
  out(as_addresses(pointer)) = variable_of(symbol).address;
}

CUDART_FUNCTION(cudaGetSymbolSize, std::size_t* size, const void* symbol) {
  out(size) = variable_of(symbol).size;
}

CUDART_GLOBAL_FUNCTION(cudaPointerGetAttributes, cudaPointerAttributes* attributes,
                       const void* pointer) {
  cudaPointerAttributes& found = out(attributes);
  unsigned is_managed = 0;
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                   CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
                   CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, which.size()> values{&found.type, &found.device, &found.devicePointer,
                                         &found.hostPointer, &is_managed};
  cuPointerGetAttributes(which.size(), which.data(), values.data(), address_of(pointer));
  if (is_managed != 0) found.type = cudaMemoryTypeManaged;
  if (found.type == cudaMemoryTypeUnregistered)
    found = {found.type, invalid_device_id, nullptr, const_cast<void*>(pointer)};
}

}  // namespace cukiln::shim
