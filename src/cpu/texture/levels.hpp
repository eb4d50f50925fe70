#pragma once

// Which levels of a mipmapped texture a fetch reads.

#include "cpu/texture/footprint.hpp"

namespace cukiln::cpu {

/// How the coordinates change along a screen's x, and along its y.
using Gradients = std::array<std::array<float, 3>, 2>;

/// The level of detail at which the longer gradient is one texel long.
float level_of(const Texels& texels, const Place& place, const Gradients& gradients);

struct LevelChoice {
  unsigned level = 0;
  int next_weight = 0;  ///< That of the level after it, out of `whole_weight`.
};

/// Applies the sampler's bias, clamps and filter to a level of detail.
LevelChoice choose_levels(const TextureObject& texture, float level);

/// The weighted mean of two fetches that gave floats.
Texel blend_levels(const Texel& first, const Texel& next, int next_weight);

}  // namespace cukiln::cpu
