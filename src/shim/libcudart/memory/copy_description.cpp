#include "shim/libcudart/memory/copy_description.hpp"

#include <algorithm>

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {
namespace {

using driver::CopyEnd;

/// `crossing` is the kind that has only the end in question on the host.
bool is_on_host(cudaMemcpyKind kind, cudaMemcpyKind crossing) {
  return kind == cudaMemcpyHostToHost || kind == crossing;
}

void set_side(CopyEnd& end, cudaMemcpyKind kind, cudaMemcpyKind crossing) {
  if (kind == cudaMemcpyDefault) return;
  if (end.type == CU_MEMORYTYPE_UNIFIED) {
    end.type = is_on_host(kind, crossing) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  } else if (is_on_host(kind, crossing)) {
    throw Failure{cudaErrorInvalidMemcpyDirection,
                  "the kind of copy puts an array or a symbol on the host"};
  }
}

/// The driver checks the copy against the variable's bounds, and says what is wrong.
CopyEnd symbol_end(const void* symbol, std::size_t offset) {
  const Variable variable = variable_of(symbol);
  return CopyEnd::on_device(variable.address + std::min<std::size_t>(offset, UINT32_MAX));
}

/// An array's columns are counted in elements, and other memory's in bytes.
CopyEnd end_of(CUarray array, const cudaPos& first, const cudaPitchedPtr& rows,
               const CUextent3D& extent) {
  if ((array == nullptr) == (rows.ptr == nullptr))
    throw Failure{cudaErrorInvalidValue, "each end needs either an array or a pointer, not both"};
  if (array) return CopyEnd::in_array(array, {first.x * element_bytes(array), first.y, first.z});
  CopyEnd end = pitched_end(rows.ptr, rows.pitch, extent);
  if (extent.depth > 1 && extent.height > rows.ysize) {
    throw Failure{cudaErrorInvalidPitchValue, "the extent has " + std::to_string(extent.height) +
                                                  " rows, but a pointer's ysize is " +
                                                  std::to_string(rows.ysize)};
  }
  end.height = rows.ysize;
  end.offset = {first.x, first.y, first.z};
  return end;
}

}  // namespace

CUDA_MEMCPY3D describe_copy(CopyEnd to, CopyEnd from, const CUextent3D& extent,
                            cudaMemcpyKind kind) {
  if (extent.width == 0) return driver::describe_copy(to, from, extent);
  if (kind > cudaMemcpyDefault)
    throw Failure{cudaErrorInvalidMemcpyDirection, "the kind is not a cudaMemcpyKind"};
  set_side(to, kind, cudaMemcpyDeviceToHost);
  set_side(from, kind, cudaMemcpyHostToDevice);
  return driver::describe_copy(to, from, extent);
}

CopyEnd pitched_end(const void* pointer, std::size_t pitch, const CUextent3D& extent) {
  const bool has_one_row = extent.height <= 1 && extent.depth <= 1;
  if (!has_one_row && extent.width > pitch) {
    throw Failure{cudaErrorInvalidPitchValue, "the rows have " + std::to_string(extent.width) +
                                                  " bytes, but a pitch is " +
                                                  std::to_string(pitch)};
  }
  return {CU_MEMORYTYPE_UNIFIED, address_of(pointer), pitch};
}

CUDA_MEMCPY3D describe_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return describe_copy(CopyEnd::anywhere(address_of(to)), CopyEnd::anywhere(address_of(from)),
                       {size, 1, 1}, kind);
}

CUDA_MEMCPY3D describe_copy(const cudaMemcpy3DParms& copy) {
  const CUarray array = copy.srcArray ? copy.srcArray : copy.dstArray;
  const std::size_t element = array ? element_bytes(array) : 1;
  require(!copy.dstArray || element_bytes(copy.dstArray) == element);
  require(copy.extent.width <= SIZE_MAX / element);
  // This call alone gives another status for such a kind.
  if ((copy.dstArray && is_on_host(copy.kind, cudaMemcpyDeviceToHost)) ||
      (copy.srcArray && is_on_host(copy.kind, cudaMemcpyHostToDevice))) {
    throw Failure{cudaErrorInvalidValue, "the kind of copy puts an array on the host"};
  }
  const CUextent3D extent{copy.extent.width * element, copy.extent.height, copy.extent.depth};
  return describe_copy(end_of(copy.dstArray, copy.dstPos, copy.dstPtr, extent),
                       end_of(copy.srcArray, copy.srcPos, copy.srcPtr, extent), extent, copy.kind);
}

CUDA_MEMCPY3D describe_copy_to_symbol(const void* symbol, const void* from, std::size_t size,
                                      std::size_t offset, cudaMemcpyKind kind) {
  return describe_copy(symbol_end(symbol, offset), CopyEnd::anywhere(address_of(from)),
                       {size, 1, 1}, kind);
}

CUDA_MEMCPY3D describe_copy_from_symbol(void* to, const void* symbol, std::size_t size,
                                        std::size_t offset, cudaMemcpyKind kind) {
  return describe_copy(CopyEnd::anywhere(address_of(to)), symbol_end(symbol, offset), {size, 1, 1},
                       kind);
}

}  // namespace cukiln::shim
