#pragma once

#include <array>
#include <cstdint>

#include "cpu/hardware.hpp"
#include "driver/api.hpp"

namespace cukiln::cpu {

/// A view of pitched memory as an image. A texture object is the address of one in device memory.
struct Texture {
  /// Each channel as the bits of a float, or of an integer if the texture is read as such.
  using Texel = std::array<std::uint32_t, 4>;

  Address address = 0;
  std::size_t pitch = 0;
  std::array<unsigned, 2> size{};
  CUarray_format format = CU_AD_FORMAT_FLOAT;
  unsigned channels = 0;
  std::array<CUaddress_mode, 2> address_modes{};
  bool is_filtered = false;
  bool has_normalized_coordinates = false;
  bool gives_integers = false;

  /// Nothing if no GPU would take such a texture. Its memory is left to the caller to check.
  static std::optional<Texture> of(const CUpitch2D& source, const CUDA_TEXTURE_DESC& sampler);

  std::size_t texel_bytes() const;
  /// From the first texel to the end of the last.
  std::size_t span_bytes() const { return (size[1] - 1) * pitch + size[0] * texel_bytes(); }

  /// These take the host's address of the first texel.
  Texel read(const std::byte* texels, std::array<float, 2> point) const;
  Texel read(const std::byte* texels, std::array<int, 2> point) const;
};

}  // namespace cukiln::cpu
