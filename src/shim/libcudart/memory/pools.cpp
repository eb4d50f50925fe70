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

CUDART_GLOBAL_FORWARD(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool, CUmemoryPool*, int)
CUDART_GLOBAL_FORWARD(cudaDeviceGetMemPool, cuDeviceGetMemPool, CUmemoryPool*, int)
CUDART_GLOBAL_FORWARD(cudaDeviceSetMemPool, cuDeviceSetMemPool, int, CUmemoryPool)
CUDART_FORWARD(cudaMemPoolCreate, cuMemPoolCreate, CUmemoryPool*, const CUmemPoolProps*)
CUDART_FORWARD(cudaMemPoolDestroy, cuMemPoolDestroy, CUmemoryPool)
CUDART_FORWARD(cudaMemPoolTrimTo, cuMemPoolTrimTo, CUmemoryPool, std::size_t)
CUDART_FORWARD(cudaMemPoolSetAttribute, cuMemPoolSetAttribute, CUmemoryPool, CUmemPool_attribute,
               void*)
CUDART_FORWARD(cudaMemPoolGetAttribute, cuMemPoolGetAttribute, CUmemoryPool, CUmemPool_attribute,
               void*)
CUDART_FORWARD(cudaMemPoolSetAccess, cuMemPoolSetAccess, CUmemoryPool, const CUmemAccessDesc*,
               std::size_t)
CUDART_FORWARD(cudaMemPoolGetAccess, cuMemPoolGetAccess, CUmemAccess_flags*, CUmemoryPool,
               CUmemLocation*)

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
