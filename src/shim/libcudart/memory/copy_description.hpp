// Describes the runtime's copies to the driver, for streams and for graphs' nodes alike.
#pragma once

#include "driver/copies.hpp"
#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

/// Each end that is a pointer has the type CU_MEMORYTYPE_UNIFIED, and gets its type from `kind`. An
/// end of another type is on the device, as `kind` must agree. The width is in bytes.
CUDA_MEMCPY3D describe_copy(driver::CopyEnd to, driver::CopyEnd from, const CUextent3D& extent,
                            cudaMemcpyKind kind);
/// An end for that, whose rows are `pitch` bytes apart. Throws if they would overlap.
driver::CopyEnd pitched_end(const void* pointer, std::size_t pitch, const CUextent3D& extent);

CUDA_MEMCPY3D describe_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);
CUDA_MEMCPY3D describe_copy(const cudaMemcpy3DParms& copy);
CUDA_MEMCPY3D describe_copy_to_symbol(const void* symbol, const void* from, std::size_t size,
                                      std::size_t offset, cudaMemcpyKind kind);
CUDA_MEMCPY3D describe_copy_from_symbol(void* to, const void* symbol, std::size_t size,
                                        std::size_t offset, cudaMemcpyKind kind);

inline void copy_now(const CUDA_MEMCPY3D& copy) { cuMemcpy3D(&copy); }
inline void copy_in(CUstream stream, const CUDA_MEMCPY3D& copy) { cuMemcpy3DAsync(&copy, stream); }

}  // namespace cukiln::shim
