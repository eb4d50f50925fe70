#include "cpu/api/memory/arrays.hpp"

#include <bit>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/texture/limits.hpp"

namespace cukiln::cpu {
namespace {

bool is_within(const CUDA_ARRAY3D_DESCRIPTOR& array, const driver::SizeLimits& limits) {
  return array.Width <= texture_limit(limits[0]) && array.Height <= texture_limit(limits[1]) &&
         array.Depth <= texture_limit(limits[2]);
}

bool is_allowed(const CUDA_ARRAY3D_DESCRIPTOR& array, Geometry geometry) {
  constexpr unsigned known_flags = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST |
                                   CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER;
  constexpr driver::SizeLimits gathered{CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH,
                                        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT,
                                        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH};
  constexpr driver::SizeLimits deep{CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE,
                                    CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE,
                                    CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE};
  if ((array.Flags & ~known_flags) != 0) return false;
  if ((array.Flags & CUDA_ARRAY3D_TEXTURE_GATHER) != 0)
    return geometry == Geometry::two_d && is_within(array, gathered);
  if ((array.Flags & CUDA_ARRAY3D_SURFACE_LDST) != 0)
    return is_within(array, traits(geometry).surface_limits);
  return is_within(array, traits(geometry).texture_limits) ||
         (geometry == Geometry::three_d && is_within(array, deep));
}

/// Allocates the levels that were asked for, or as many as the array can have.
Texels allocate_texels(const Context& context, const CUDA_ARRAY3D_DESCRIPTOR& array,
                       unsigned levels) {
  const std::optional<Geometry> geometry = driver::geometry_of(array);
  const TexelFormat format{array.Format, array.NumChannels};
  require(geometry && format.is_valid() && is_allowed(array, *geometry));
  check_unsafe_call();
  TexelIndex size{};
  for (std::size_t i = 0; const std::size_t extent : {array.Width, array.Height, array.Depth})
    size[i++] = std::max<std::int64_t>(static_cast<std::int64_t>(extent), 1);
  Texels texels = Texels::of_array(format, *geometry, size);
  const std::size_t longest =
      std::max({array.Width, array.Height, geometry == Geometry::three_d ? array.Depth : 0});
  texels.levels = std::clamp<unsigned>(levels, 1, std::bit_width(longest));
  const std::size_t bytes = texels.from_level(texels.levels).address;
  texels.address = address_space().allocate(Allocation::Kind::array, context, bytes).begin;
  return texels;
}

/// `descriptor` is that of the first level.
Array level_of(const Texels& texels, unsigned n, CUDA_ARRAY3D_DESCRIPTOR descriptor) {
  Texels level = texels.from_level(n);
  level.levels = 1;
  for (std::size_t i = 0; auto* extent : {&descriptor.Width, &descriptor.Height, &descriptor.Depth})
    *extent = std::min<std::size_t>(*extent, level.size[i++]);
  return {level, descriptor, true};
}

}  // namespace

void cuArray3DCreate(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR* array) {
  require(handle != nullptr && array != nullptr);
  const std::shared_ptr<Context> context = healthy_context();
  give_handle(handle, std::make_shared<Array>(Array{allocate_texels(*context, *array, 1), *array}),
              context.get());
}

void cuArrayCreate(CUarray* handle, const CUDA_ARRAY_DESCRIPTOR* array) {
  const auto [width, height, format, channels] = out(array);
  const CUDA_ARRAY3D_DESCRIPTOR descriptor{width, height, 0, format, channels};
  cuArray3DCreate(handle, &descriptor);
}

void cuArrayDestroy(CUarray handle) {
  const std::shared_ptr<Context> context = freeing_context();
  if (object_of<Array>(handle)->is_level) return;
  free_when_idle(*context, take_object<Array>(handle)->texels.address);
}

void cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray handle) {
  out(descriptor) = object_of<Array>(handle)->descriptor;
}

void cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray handle) {
  const CUDA_ARRAY3D_DESCRIPTOR array = object_of<Array>(handle)->descriptor;
  require(array.Depth == 0);
  out(descriptor) = {array.Width, array.Height, array.Format, array.NumChannels};
}

void cuMipmappedArrayCreate(CUmipmappedArray* handle, const CUDA_ARRAY3D_DESCRIPTOR* array,
                            unsigned levels) {
  require(handle != nullptr && array != nullptr);
  const std::shared_ptr<Context> context = healthy_context();
  const auto mipmap =
      std::make_shared<MipmappedArray>(MipmappedArray{allocate_texels(*context, *array, levels)});
  for (unsigned n = 0; n < mipmap->texels.levels; ++n) {
    give_handle(&mipmap->levels.emplace_back(),
                std::make_shared<Array>(level_of(mipmap->texels, n, *array)), context.get());
  }
  give_handle(handle, mipmap, context.get());
}

void cuMipmappedArrayGetLevel(CUarray* level, CUmipmappedArray handle, unsigned n) {
  const std::shared_ptr<MipmappedArray> mipmap = object_of<MipmappedArray>(handle);
  require(n < mipmap->levels.size());
  out(level) = mipmap->levels[n];
}

void cuMipmappedArrayDestroy(CUmipmappedArray handle) {
  const std::shared_ptr<Context> context = freeing_context();
  const std::shared_ptr<MipmappedArray> mipmap = take_object<MipmappedArray>(handle);
  for (const CUarray level : mipmap->levels) take_object<Array>(level);
  free_when_idle(*context, mipmap->texels.address);
}

}  // namespace cukiln::cpu
