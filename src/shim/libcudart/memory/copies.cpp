// Copies between pointers, and to and from symbols.

#include "shim/libcudart/memory/conversions.hpp"
#include "shim/libcudart/memory/copy_description.hpp"

namespace cukiln::shim {
namespace {

CUDA_MEMCPY3D describe_rows(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, const CUextent3D& extent, cudaMemcpyKind kind) {
  return describe_copy(pitched_end(to, to_pitch, extent), pitched_end(from, from_pitch, extent),
                       extent, kind);
}

CUDA_MEMCPY3D describe_peer_copy(const cudaMemcpy3DPeerParms& copy) {
  primary_context(copy.dstDevice);
  primary_context(copy.srcDevice);
  return describe_copy({copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray, copy.dstPos,
                        copy.dstPtr, copy.extent, cudaMemcpyDeviceToDevice});
}

}  // namespace

CUDART_FUNCTION(cudaMemcpy, void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  copy_now(describe_copy(to, from, size, kind));
}

CUDART_FUNCTION(cudaMemcpyAsync, void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                CUstream stream) {
  copy_in(stream, describe_copy(to, from, size, kind));
}

CUDART_FUNCTION(cudaMemcpy2D, void* to, std::size_t to_pitch, const void* from,
                std::size_t from_pitch, std::size_t width, std::size_t height,
                cudaMemcpyKind kind) {
  copy_now(describe_rows(to, to_pitch, from, from_pitch, {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy2DAsync, void* to, std::size_t to_pitch, const void* from,
                std::size_t from_pitch, std::size_t width, std::size_t height, cudaMemcpyKind kind,
                CUstream stream) {
  copy_in(stream, describe_rows(to, to_pitch, from, from_pitch, {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy3D, const cudaMemcpy3DParms* copy) { copy_now(describe_copy(out(copy))); }

CUDART_FUNCTION(cudaMemcpy3DAsync, const cudaMemcpy3DParms* copy, CUstream stream) {
  copy_in(stream, describe_copy(out(copy)));
}

CUDART_FUNCTION(cudaMemcpyToSymbol, const void* symbol, const void* from, std::size_t size,
                std::size_t offset, cudaMemcpyKind kind) {
  copy_now(describe_copy_to_symbol(symbol, from, size, offset, kind));
}

CUDART_FUNCTION(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, std::size_t size,
                std::size_t offset, cudaMemcpyKind kind, CUstream stream) {
  copy_in(stream, describe_copy_to_symbol(symbol, from, size, offset, kind));
}

CUDART_FUNCTION(cudaMemcpyFromSymbol, void* to, const void* symbol, std::size_t size,
                std::size_t offset, cudaMemcpyKind kind) {
  copy_now(describe_copy_from_symbol(to, symbol, size, offset, kind));
}

CUDART_FUNCTION(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, std::size_t size,
                std::size_t offset, cudaMemcpyKind kind, CUstream stream) {
  copy_in(stream, describe_copy_from_symbol(to, symbol, size, offset, kind));
}

CUDART_FUNCTION(cudaMemcpyPeer, void* to, int to_device, const void* from, int from_device,
                std::size_t size) {
  cuMemcpyPeer(address_of(to), primary_context(to_device), address_of(from),
               primary_context(from_device), size);
}

CUDART_FUNCTION(cudaMemcpyPeerAsync, void* to, int to_device, const void* from, int from_device,
                std::size_t size, CUstream stream) {
  cuMemcpyPeerAsync(address_of(to), primary_context(to_device), address_of(from),
                    primary_context(from_device), size, stream);
}

CUDART_FUNCTION(cudaMemcpy3DPeer, const cudaMemcpy3DPeerParms* copy) {
  copy_now(describe_peer_copy(out(copy)));
}

CUDART_FUNCTION(cudaMemcpy3DPeerAsync, const cudaMemcpy3DPeerParms* copy, CUstream stream) {
  copy_in(stream, describe_peer_copy(out(copy)));
}

}  // namespace cukiln::shim
