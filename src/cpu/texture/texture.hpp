#pragma once

#include "cpu/texture/texels.hpp"

namespace cukiln::cpu {

/// How a texture's texels are read.
struct Sampler {
  std::array<CUaddress_mode, 3> address_modes{};
  Texel border{};  ///< As it would be stored.
  bool is_filtered = false;
  bool has_normalized_coordinates = false;
  bool gives_integers = false;
  bool is_seamless = false;
  // For a mipmapped array.
  bool blends_levels = false;
  float level_bias = 0, lowest_level = 0, highest_level = 0;
};

/// A texture object or a surface object. Its handle is the device address of a copy of this.
struct TextureObject {
  Texels texels;
  Sampler sampler;
  bool is_surface = false;
};

}  // namespace cukiln::cpu
