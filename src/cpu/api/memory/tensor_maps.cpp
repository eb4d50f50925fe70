// The encoding of tensor maps.

#include <algorithm>
#include <cstring>

#include "cpu/api/handles.hpp"
#include "cpu/tensor/encoding.hpp"

namespace cukiln::cpu {
namespace {

Tensor tensor_of(CUtensorMapDataType type, unsigned rank, void* address, const std::uint64_t* shape,
                 const std::uint64_t* strides, const unsigned* steps) {
  require(current_context()->profile.has_sm_90(), CUDA_ERROR_NOT_SUPPORTED);
  require(rank - 1 < driver::max_tensor_rank && shape && steps && (strides || rank == 1));
  Tensor tensor{reinterpret_cast<Address>(address), type, rank};
  std::copy_n(shape, rank, tensor.shape.begin());
  std::copy_n(strides, rank - 1, tensor.strides.begin() + 1);
  std::copy_n(steps, rank, tensor.steps.begin());
  return tensor;
}

void give_tensor_map(CUtensorMap* map, Tensor tensor, CUtensorMapInterleave interleave,
                     CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                     CUtensorMapFloatOOBfill fill) {
  tensor.interleave = interleave;
  tensor.swizzle = swizzle;
  tensor.fill = fill;
  require(map != nullptr && reinterpret_cast<Address>(map) % driver::tensor_map_alignment == 0 &&
          promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B && tensor.broken_rule().empty());
  std::memcpy(map, encode_tensor(tensor).data(), sizeof(EncodedTensor));
}

}  // namespace

void cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, unsigned rank,
                            void* address, const std::uint64_t* shape, const std::uint64_t* strides,
                            const unsigned* box, const unsigned* steps,
                            CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                            CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  Tensor tensor = tensor_of(type, rank, address, shape, strides, steps);
  require(box != nullptr);
  std::copy_n(box, rank, tensor.box.begin());
  give_tensor_map(map, tensor, interleave, swizzle, promotion, fill);
}

void cuTensorMapEncodeIm2col(CUtensorMap* map, CUtensorMapDataType type, unsigned rank,
                             void* address, const std::uint64_t* shape,
                             const std::uint64_t* strides, const int* lower_corner,
                             const int* upper_corner, unsigned channels, unsigned pixels,
                             const unsigned* steps, CUtensorMapInterleave interleave,
                             CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                             CUtensorMapFloatOOBfill fill) {
  Tensor tensor = tensor_of(type, rank, address, shape, strides, steps);
  require(rank > 2 && lower_corner != nullptr && upper_corner != nullptr);
  tensor.is_im2col = true;
  tensor.box = {channels, pixels};
  std::copy_n(lower_corner, rank - 2, tensor.lower_corner.begin());
  std::copy_n(upper_corner, rank - 2, tensor.upper_corner.begin());
  give_tensor_map(map, tensor, interleave, swizzle, promotion, fill);
}

}  // namespace cukiln::cpu
