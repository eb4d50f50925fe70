// Memory pools, and allocation in a stream's order.

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {

CUDART_FUNCTION(cudaMallocAsync, void** pointer, std::size_t size, CUstream stream) {
  cuMemAllocAsync(as_addresses(pointer), size, stream);
}

CUDART_FUNCTION(cudaMallocFromPoolAsync, void** pointer, std::size_t size, CUmemoryPool pool,
                CUstream stream) {
  cuMemAllocFromPoolAsync(as_addresses(pointer), size, pool, stream);
}

CUDART_FUNCTION(cudaFreeAsync, void* pointer, CUstream stream) {
  cuMemFreeAsync(address_of(pointer), stream);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetDefaultMemPool, CUmemoryPool* pool, int device) {
  cuDeviceGetDefaultMemPool(pool, device);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetMemPool, CUmemoryPool* pool, int device) {
  cuDeviceGetMemPool(pool, device);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceSetMemPool, int device, CUmemoryPool pool) {
  cuDeviceSetMemPool(device, pool);
}

CUDART_FUNCTION(cudaMemPoolCreate, CUmemoryPool* pool, const CUmemPoolProps* properties) {
  cuMemPoolCreate(pool, properties);
}

CUDART_FUNCTION(cudaMemPoolDestroy, CUmemoryPool pool) { cuMemPoolDestroy(pool); }

CUDART_FUNCTION(cudaMemPoolTrimTo, CUmemoryPool pool, std::size_t kept_bytes) {
  cuMemPoolTrimTo(pool, kept_bytes);
}

CUDART_FUNCTION(cudaMemPoolSetAttribute, CUmemoryPool pool, CUmemPool_attribute attribute,
                void* value) {
  cuMemPoolSetAttribute(pool, attribute, value);
}

CUDART_FUNCTION(cudaMemPoolGetAttribute, CUmemoryPool pool, CUmemPool_attribute attribute,
                void* value) {
  cuMemPoolGetAttribute(pool, attribute, value);
}

CUDART_FUNCTION(cudaMemPoolSetAccess, CUmemoryPool pool, const CUmemAccessDesc* grants,
                std::size_t count) {
  cuMemPoolSetAccess(pool, grants, count);
}

CUDART_FUNCTION(cudaMemPoolGetAccess, CUmemAccess_flags* flags, CUmemoryPool pool,
                CUmemLocation* location) {
  cuMemPoolGetAccess(flags, pool, location);
}

CUDART_FUNCTION(cudaMemPoolExportToShareableHandle, void* handle, CUmemoryPool pool,
                CUmemAllocationHandleType type, unsigned flags) {
  cuMemPoolExportToShareableHandle(handle, pool, type, flags);
}

CUDART_FUNCTION(cudaMemPoolImportFromShareableHandle, CUmemoryPool* pool, void* handle,
                CUmemAllocationHandleType type, unsigned flags) {
  cuMemPoolImportFromShareableHandle(pool, handle, type, flags);
}

CUDART_FUNCTION(cudaMemPoolExportPointer, CUmemPoolPtrExportData* data, void* pointer) {
  cuMemPoolExportPointer(data, address_of(pointer));
}

CUDART_FUNCTION(cudaMemPoolImportPointer, void** pointer, CUmemoryPool pool,
                CUmemPoolPtrExportData* data) {
  cuMemPoolImportPointer(as_addresses(pointer), pool, data);
}

}  // namespace cukiln::shim
