// The many forms of a copy, each of which is a 3D copy.

#include "driver/copies.hpp"
#include "cpu/api/handles.hpp"

namespace cukiln::cpu {
namespace {

using End = driver::CopyEnd;

void copy_now(const CUDA_MEMCPY3D& copy) { cuMemcpy3D(&copy); }

void copy_in(CUstream stream, const CUDA_MEMCPY3D& copy) { cuMemcpy3DAsync(&copy, stream); }

CUDA_MEMCPY3D row(const End& to, const End& from, std::size_t bytes) {
  return driver::describe_copy(to, from, bytes);
}

CUDA_MEMCPY3D as_3d(const CUDA_MEMCPY2D* given) {
  const CUDA_MEMCPY2D& copy = out(given);
  return driver::describe_copy(driver::destination_of(copy), driver::source_of(copy),
                               {copy.WidthInBytes, copy.Height, 1});
}

void require_contexts(CUcontext to, CUcontext from) {
  require(find_object<Context>(to) && find_object<Context>(from), CUDA_ERROR_INVALID_CONTEXT);
}

CUDA_MEMCPY3D as_3d(const CUDA_MEMCPY3D_PEER* given) {
  const CUDA_MEMCPY3D_PEER& copy = out(given);
  require_contexts(copy.dstContext, copy.srcContext);
  return driver::describe_copy(driver::destination_of(copy), driver::source_of(copy),
                               {copy.WidthInBytes, copy.Height, copy.Depth});
}

}  // namespace

void cuMemcpy(Address to, Address from, std::size_t size) {
  copy_now(row(End::anywhere(to), End::anywhere(from), size));
}

void cuMemcpyAsync(Address to, Address from, std::size_t size, CUstream stream) {
  copy_in(stream, row(End::anywhere(to), End::anywhere(from), size));
}

void cuMemcpyHtoD(Address to, const void* from, std::size_t size) {
  copy_now(row(End::on_device(to), End::on_host(from), size));
}

void cuMemcpyHtoDAsync(Address to, const void* from, std::size_t size, CUstream stream) {
  copy_in(stream, row(End::on_device(to), End::on_host(from), size));
}

void cuMemcpyDtoH(void* to, Address from, std::size_t size) {
  copy_now(row(End::on_host(to), End::on_device(from), size));
}

void cuMemcpyDtoHAsync(void* to, Address from, std::size_t size, CUstream stream) {
  copy_in(stream, row(End::on_host(to), End::on_device(from), size));
}

void cuMemcpyDtoD(Address to, Address from, std::size_t size) {
  copy_now(row(End::on_device(to), End::on_device(from), size));
}

void cuMemcpyDtoDAsync(Address to, Address from, std::size_t size, CUstream stream) {
  copy_in(stream, row(End::on_device(to), End::on_device(from), size));
}

void cuMemcpyPeer(Address to, CUcontext target, Address from, CUcontext source, std::size_t size) {
  require_contexts(target, source);
  cuMemcpyDtoD(to, from, size);
}

void cuMemcpyPeerAsync(Address to, CUcontext target, Address from, CUcontext source,
                       std::size_t size, CUstream stream) {
  require_contexts(target, source);
  cuMemcpyDtoDAsync(to, from, size, stream);
}

void cuMemcpyDtoA(CUarray to, std::size_t offset, Address from, std::size_t size) {
  copy_now(row(End::in_array(to, {offset}), End::on_device(from), size));
}

void cuMemcpyAtoD(Address to, CUarray from, std::size_t offset, std::size_t size) {
  copy_now(row(End::on_device(to), End::in_array(from, {offset}), size));
}

void cuMemcpyAtoA(CUarray to, std::size_t to_offset, CUarray from, std::size_t from_offset,
                  std::size_t size) {
  copy_now(row(End::in_array(to, {to_offset}), End::in_array(from, {from_offset}), size));
}

void cuMemcpyHtoA(CUarray to, std::size_t offset, const void* from, std::size_t size) {
  copy_now(row(End::in_array(to, {offset}), End::on_host(from), size));
}

void cuMemcpyHtoAAsync(CUarray to, std::size_t offset, const void* from, std::size_t size,
                       CUstream stream) {
  copy_in(stream, row(End::in_array(to, {offset}), End::on_host(from), size));
}

void cuMemcpyAtoH(void* to, CUarray from, std::size_t offset, std::size_t size) {
  copy_now(row(End::on_host(to), End::in_array(from, {offset}), size));
}

void cuMemcpyAtoHAsync(void* to, CUarray from, std::size_t offset, std::size_t size,
                       CUstream stream) {
  copy_in(stream, row(End::on_host(to), End::in_array(from, {offset}), size));
}

void cuMemcpy2D(const CUDA_MEMCPY2D* copy) { copy_now(as_3d(copy)); }

void cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { copy_now(as_3d(copy)); }

void cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) { copy_in(stream, as_3d(copy)); }

void cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) { copy_now(as_3d(copy)); }

void cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  copy_in(stream, as_3d(copy));
}

}  // namespace cukiln::cpu
