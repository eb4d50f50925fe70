#include "cpu/texture/levels.hpp"

#include <bit>
#include <cmath>

namespace cukiln::cpu {

float level_of(const Texels& texels, const Place& place, const Gradients& gradients) {
  std::array<float, 3> scale{};
  for (std::size_t axis = 0; axis < 3; ++axis) scale[axis] = static_cast<float>(texels.size[axis]);
  if (traits(texels.geometry).is_cubemap) {
    // A face is twice as wide as its distance from the centre.
    const auto [x, y, z] = std::bit_cast<std::array<float, 3>>(place.coordinates);
    scale.fill(scale[0] / (2 * std::max({std::abs(x), std::abs(y), std::abs(z)})));
  }
  float longest = 0;
  for (const auto& [x, y, z] : gradients)
    longest = std::max(longest, std::hypot(x * scale[0], y * scale[1], z * scale[2]));
  return std::log2(longest);
}

LevelChoice choose_levels(const TextureObject& texture, float level) {
  const Sampler& sampler = texture.sampler;
  const auto clamped = [](float value, float lowest, float highest) {
    return std::fmin(std::fmax(value, lowest), highest);  // A NaN becomes the lowest.
  };
  level = clamped(level + sampler.level_bias, sampler.lowest_level, sampler.highest_level);
  level = clamped(level, 0, static_cast<float>(texture.texels.levels - 1));
  const auto steps = static_cast<unsigned>(level * whole_weight);
  if (!sampler.blends_levels) return {(steps + whole_weight / 2) / whole_weight};
  return {steps / whole_weight, static_cast<int>(steps % whole_weight)};
}

Texel blend_levels(const Texel& first, const Texel& next, int next_weight) {
  Texel texel{};
  for (std::size_t i = 0; i < texel.size(); ++i) {
    const double sum = double{std::bit_cast<float>(first[i])} * (whole_weight - next_weight) +
                       double{std::bit_cast<float>(next[i])} * next_weight;
    texel[i] = std::bit_cast<std::uint32_t>(static_cast<float>(sum / whole_weight));
  }
  return texel;
}

}  // namespace cukiln::cpu
