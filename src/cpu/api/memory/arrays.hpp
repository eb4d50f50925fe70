#pragma once

// The objects behind the handles of arrays.

#include <vector>

#include "cpu/texture/texels.hpp"

namespace cukiln::cpu {

struct Array {
  Texels texels;
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  bool is_level = false;  ///< Its memory is a mipmapped array's.
};

struct MipmappedArray {
  Texels texels;
  std::vector<CUarray> levels{};
};

}  // namespace cukiln::cpu
