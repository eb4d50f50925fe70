// The functions whose parameters differ between CUDA 12 and 13, or that only one has.

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {

#if CUDART_MAJOR == 12
CUDART_FUNCTION(cudaMemPrefetchAsync, const void* pointer, std::size_t size, int device,
                CUstream stream) {
  cuMemPrefetchAsync(address_of(pointer), size, device, stream);
}

CUDART_FUNCTION(cudaMemAdvise, const void* pointer, std::size_t size, CUmem_advise advice,
                int device) {
  cuMemAdvise(address_of(pointer), size, advice, device);
}

CUDART_FUNCTION(cudaMemPrefetchAsync_v2, const void* pointer, std::size_t size,
                CUmemLocation location, unsigned flags, CUstream stream) {
  cuMemPrefetchAsync_v2(address_of(pointer), size, location, flags, stream);
}

CUDART_FUNCTION(cudaMemAdvise_v2, const void* pointer, std::size_t size, CUmem_advise advice,
                CUmemLocation location) {
  cuMemAdvise_v2(address_of(pointer), size, advice, location);
}

CUDART_FUNCTION(cudaMemcpyBatchAsync, void** to, void** from, std::size_t* sizes, std::size_t count,
                CUmemcpyAttributes* attributes, std::size_t* starts, std::size_t runs,
                std::size_t* failed, CUstream stream) {
  cuMemcpyBatchAsync(as_addresses(to), as_addresses(from), sizes, count, attributes, starts, runs,
                     failed, stream);
}

CUDART_FORWARD(cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync, std::size_t, CUDA_MEMCPY3D_BATCH_OP*,
               std::size_t*, unsigned long long, CUstream)
#else
CUDART_FUNCTION(cudaMemPrefetchAsync, const void* pointer, std::size_t size, CUmemLocation location,
                unsigned flags, CUstream stream) {
  cuMemPrefetchAsync_v2(address_of(pointer), size, location, flags, stream);
}

CUDART_FUNCTION(cudaMemAdvise, const void* pointer, std::size_t size, CUmem_advise advice,
                CUmemLocation location) {
  cuMemAdvise_v2(address_of(pointer), size, advice, location);
}

CUDART_FUNCTION(cudaMemPrefetchBatchAsync, void** pointers, std::size_t* sizes, std::size_t count,
                CUmemLocation* locations, std::size_t* starts, std::size_t runs,
                unsigned long long flags, CUstream stream) {
  cuMemPrefetchBatchAsync(as_addresses(pointers), sizes, count, locations, starts, runs, flags,
                          stream);
}

CUDART_FUNCTION(cudaMemcpyBatchAsync, void* const* to, const void* const* from,
                const std::size_t* sizes, std::size_t count, CUmemcpyAttributes* attributes,
                std::size_t* starts, std::size_t runs, CUstream stream) {
  cuMemcpyBatchAsync_v2(as_addresses(to), as_addresses(from), const_cast<std::size_t*>(sizes),
                        count, attributes, starts, runs, stream);
}

CUDART_FORWARD(cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync_v2, std::size_t,
               CUDA_MEMCPY3D_BATCH_OP*, unsigned long long, CUstream)
CUDART_FORWARD(cudaMemGetDefaultMemPool, cuMemGetDefaultMemPool, CUmemoryPool*, CUmemLocation*,
               CUmemAllocationType)
CUDART_FORWARD(cudaMemGetMemPool, cuMemGetMemPool, CUmemoryPool*, CUmemLocation*,
               CUmemAllocationType)
CUDART_FORWARD(cudaMemSetMemPool, cuMemSetMemPool, CUmemLocation*, CUmemAllocationType,
               CUmemoryPool)
#endif

}  // namespace cukiln::shim
