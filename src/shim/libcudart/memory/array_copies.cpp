// Copies to and from arrays. Here their columns are counted in bytes.

#include <algorithm>
#include <vector>

#include "shim/libcudart/memory/conversions.hpp"
#include "shim/libcudart/memory/copy_description.hpp"

namespace cukiln::shim {
namespace {

driver::CopyEnd texel_at(CUarray array, std::size_t x, std::size_t y) {
  return driver::CopyEnd::in_array(array, {x, y});
}

CUDA_MEMCPY3D describe_rows_to(const driver::CopyEnd& to, const void* from, std::size_t pitch,
                               const CUextent3D& extent, cudaMemcpyKind kind) {
  return describe_copy(to, pitched_end(from, pitch, extent), extent, kind);
}

CUDA_MEMCPY3D describe_rows_from(void* to, std::size_t pitch, const driver::CopyEnd& from,
                                 const CUextent3D& extent, cudaMemcpyKind kind) {
  return describe_copy(pitched_end(to, pitch, extent), from, extent, kind);
}

/// A place in an array, or in other memory, which moves on as a copy is split.
class WrappingEnd {
 public:
  WrappingEnd(CUarray array, std::size_t x, std::size_t y)
      : end(texel_at(array, x, y)), row_bytes_(descriptor_of(array).Width * element_bytes(array)) {
    require(x < row_bytes_);
  }
  explicit WrappingEnd(const void* pointer) : end(driver::CopyEnd::anywhere(address_of(pointer))) {}

  std::size_t rest_of_row() const { return end.array ? row_bytes_ - end.offset.x : SIZE_MAX; }
  bool is_at_row_of(std::size_t width) const {
    return !end.array || (end.offset.x == 0 && row_bytes_ == width);
  }
  void advance(std::size_t bytes) {
    if (!end.array) {
      end.address += bytes;
      return;
    }
    const std::size_t x = end.offset.x + bytes;
    end.offset = {x % row_bytes_, end.offset.y + x / row_bytes_};
  }

  driver::CopyEnd end;

 private:
  std::size_t row_bytes_ = 0;
};

/// The deprecated copies take a count of bytes, and go on from the end of a row to the next.
std::vector<CUDA_MEMCPY3D> describe_wrapping(WrappingEnd to, WrappingEnd from, std::size_t size,
                                             cudaMemcpyKind kind) {
  std::vector<CUDA_MEMCPY3D> parts;
  while (size > 0) {
    const std::size_t width = std::min({size, to.rest_of_row(), from.rest_of_row()});
    const std::size_t rows = to.is_at_row_of(width) && from.is_at_row_of(width) ? size / width : 1;
    parts.push_back(describe_copy(to.end, from.end, {width, rows, 1}, kind));
    to.advance(width * rows);
    from.advance(width * rows);
    size -= width * rows;
  }
  // The last part is the one that the driver would refuse, and then none should have run.
  std::ranges::reverse(parts);
  return parts;
}

}  // namespace

CUDART_FUNCTION(cudaMemcpy2DToArray, CUarray to, std::size_t x, std::size_t y, const void* from,
                std::size_t pitch, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  copy_now(describe_rows_to(texel_at(to, x, y), from, pitch, {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy2DToArrayAsync, CUarray to, std::size_t x, std::size_t y,
                const void* from, std::size_t pitch, std::size_t width, std::size_t height,
                cudaMemcpyKind kind, CUstream stream) {
  copy_in(stream, describe_rows_to(texel_at(to, x, y), from, pitch, {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy2DFromArray, void* to, std::size_t pitch, CUarray from, std::size_t x,
                std::size_t y, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  copy_now(describe_rows_from(to, pitch, texel_at(from, x, y), {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy2DFromArrayAsync, void* to, std::size_t pitch, CUarray from,
                std::size_t x, std::size_t y, std::size_t width, std::size_t height,
                cudaMemcpyKind kind, CUstream stream) {
  copy_in(stream, describe_rows_from(to, pitch, texel_at(from, x, y), {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpy2DArrayToArray, CUarray to, std::size_t to_x, std::size_t to_y,
                CUarray from, std::size_t from_x, std::size_t from_y, std::size_t width,
                std::size_t height, cudaMemcpyKind kind) {
  copy_now(describe_copy(texel_at(to, to_x, to_y), texel_at(from, from_x, from_y),
                         {width, height, 1}, kind));
}

CUDART_FUNCTION(cudaMemcpyToArray, CUarray to, std::size_t x, std::size_t y, const void* from,
                std::size_t size, cudaMemcpyKind kind) {
  for (const CUDA_MEMCPY3D& copy : describe_wrapping({to, x, y}, WrappingEnd(from), size, kind))
    copy_now(copy);
}

CUDART_FUNCTION(cudaMemcpyToArrayAsync, CUarray to, std::size_t x, std::size_t y, const void* from,
                std::size_t size, cudaMemcpyKind kind, CUstream stream) {
  for (const CUDA_MEMCPY3D& copy : describe_wrapping({to, x, y}, WrappingEnd(from), size, kind))
    copy_in(stream, copy);
}

CUDART_FUNCTION(cudaMemcpyFromArray, void* to, CUarray from, std::size_t x, std::size_t y,
                std::size_t size, cudaMemcpyKind kind) {
  for (const CUDA_MEMCPY3D& copy : describe_wrapping(WrappingEnd(to), {from, x, y}, size, kind))
    copy_now(copy);
}

CUDART_FUNCTION(cudaMemcpyFromArrayAsync, void* to, CUarray from, std::size_t x, std::size_t y,
                std::size_t size, cudaMemcpyKind kind, CUstream stream) {
  for (const CUDA_MEMCPY3D& copy : describe_wrapping(WrappingEnd(to), {from, x, y}, size, kind))
    copy_in(stream, copy);
}

CUDART_FUNCTION(cudaMemcpyArrayToArray, CUarray to, std::size_t to_x, std::size_t to_y,
                CUarray from, std::size_t from_x, std::size_t from_y, std::size_t size,
                cudaMemcpyKind kind) {
  const WrappingEnd target(to, to_x, to_y), source(from, from_x, from_y);
  // Rows of unlike lengths make a part each, so their number must be bounded.
  const CUDA_ARRAY3D_DESCRIPTOR array = descriptor_of(to);
  require(size <= array.Width * element_bytes(to) * std::max<std::size_t>(array.Height, 1));
  for (const CUDA_MEMCPY3D& copy : describe_wrapping(target, source, size, kind)) copy_now(copy);
}

}  // namespace cukiln::shim
