// Arrays, and the texture and surface objects over them. An array's handle stands for its `Texels`.

#include <algorithm>
#include <cstring>

#include "cpu/api/handles.hpp"
#include "cpu/memory/address_space.hpp"
#include "cpu/texture/limits.hpp"
#include "cpu/texture/texture.hpp"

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

Texels texels_in_memory(const auto& source) {
  const Texels texels{source.devPtr, {source.format, source.numChannels}};
  require(texels.format.is_valid() && texels.address != 0 &&
          texels.address % texture_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) == 0);
  return texels;
}

/// As on a GPU, memory need not be as large as the texture. A fetch beyond it faults.
Texels texels_of(const CUDA_RESOURCE_DESC& resource) {
  require(resource.flags == 0);
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY)
    return *object_of<Texels>(resource.res.array.hArray, CUDA_ERROR_INVALID_VALUE);
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    Texels texels = texels_in_memory(resource.res.linear);
    const std::size_t width = resource.res.linear.sizeInBytes / texels.format.bytes();
    require(width <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH));
    texels.size = {static_cast<std::int64_t>(width), 1, 1};
    texels.is_linear_memory = true;
    return texels;
  }
  require(resource.resType == CU_RESOURCE_TYPE_PITCH2D);
  const CUpitch2D& rows = resource.res.pitch2D;
  require(rows.width <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH) &&
          rows.height <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT) &&
          rows.pitchInBytes <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH) &&
          rows.pitchInBytes % texture_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) == 0);
  Texels texels = texels_in_memory(rows);
  texels.geometry = Geometry::two_d;
  texels.size = {static_cast<std::int64_t>(rows.width), static_cast<std::int64_t>(rows.height), 1};
  texels.pitch = rows.pitchInBytes;
  return texels;
}

Sampler sampler_of(const CUDA_TEXTURE_DESC& given, const Texels& texels) {
  constexpr unsigned known_flags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES |
                                   CU_TRSF_SRGB | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION |
                                   CU_TRSF_SEAMLESS_CUBEMAP;
  const auto has = [&](unsigned flag) { return (given.flags & flag) != 0; };
  const TexelFormat& format = texels.format;
  const bool is_cubemap = traits(texels.geometry).is_cubemap;
  Sampler sampler{.is_filtered = given.filterMode == CU_TR_FILTER_MODE_LINEAR,
                  .has_normalized_coordinates = is_cubemap || has(CU_TRSF_NORMALIZED_COORDINATES),
                  .gives_integers = !format.is_float() &&
                                    (format.channel_bytes() == 4 || has(CU_TRSF_READ_AS_INTEGER)),
                  .is_seamless = has(CU_TRSF_SEAMLESS_CUBEMAP)};
  require(!has(~known_flags) && given.filterMode <= CU_TR_FILTER_MODE_LINEAR &&
          (is_cubemap || !sampler.is_seamless));
  require(!has(CU_TRSF_SRGB) && (given.maxAnisotropy <= 1 || !sampler.is_filtered),
          CUDA_ERROR_NOT_SUPPORTED);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const CUaddress_mode mode = given.addressMode[axis];
    require(mode <= CU_TR_ADDRESS_MODE_BORDER);
    // The wrap and mirror modes need normalised coordinates.
    const bool applies = sampler.has_normalized_coordinates || mode == CU_TR_ADDRESS_MODE_BORDER;
    sampler.address_modes[axis] = applies && !sampler.is_seamless ? mode : CU_TR_ADDRESS_MODE_CLAMP;
  }

  // The border is a texel like any other. For integers, its floats hold their bits.
  auto border = std::bit_cast<Texel>(given.borderColor);
  for (std::size_t i = 0; i < border.size() && !sampler.gives_integers; ++i)
    border[i] = format.from_float(given.borderColor[i]);
  std::array<std::byte, sizeof(Texel)> bytes{};
  format.store(bytes.data(), border);
  sampler.border = format.load(bytes.data());
  return sampler;
}

Address create_object(const Context& context, const TextureObject& object) {
  const Allocation& record =
      address_space().allocate(Allocation::Kind::texture, context, sizeof object);
  std::memcpy(record.bytes, &object, sizeof object);
  return record.begin;
}

void destroy_object(Address handle) {
  current_context();
  if (handle == 0) return;
  require(address_space().give_up(handle, Allocation::Kind::texture));
  address_space().free(handle);
}

}  // namespace

void cuArray3DCreate(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR* array) {
  require(handle != nullptr && array != nullptr);
  const std::shared_ptr<Context> context = healthy_context();
  const std::optional<Geometry> geometry = driver::geometry_of(*array);
  const TexelFormat format{array->Format, array->NumChannels};
  require(geometry && format.is_valid() && is_allowed(*array, *geometry));
  const auto texels = std::make_shared<Texels>(Texels{0, format, *geometry});
  for (std::size_t i = 0; const std::size_t extent : {array->Width, array->Height, array->Depth})
    texels->size[i++] = std::max<std::int64_t>(static_cast<std::int64_t>(extent), 1);
  texels->pitch = round_up(array->Width * format.bytes(), sizeof(Texel));  // Aligns any access.
  const std::size_t bytes = texels->pitch * texels->size[1] * texels->size[2];
  texels->address = address_space().allocate(Allocation::Kind::array, *context, bytes).begin;
  give_handle(handle, texels, context.get());
}

void cuArrayDestroy(CUarray handle) {
  const std::shared_ptr<Context> context = current_context();
  const Address address = take_object<Texels>(handle)->address;
  context->synchronize();
  address_space().free(address);
  require_success(context->status());
}

void cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                       const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
  require(handle != nullptr && resource != nullptr && sampler != nullptr);
  const std::shared_ptr<Context> context = healthy_context();
  const Texels texels = texels_of(*resource);
  require(view == nullptr, CUDA_ERROR_NOT_SUPPORTED);
  *handle = create_object(*context, {texels, sampler_of(*sampler, texels)});
}

void cuTexObjectDestroy(CUtexObject handle) { destroy_object(handle); }

void cuSurfObjectCreate(CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
  require(handle != nullptr && resource != nullptr && resource->resType == CU_RESOURCE_TYPE_ARRAY);
  const std::shared_ptr<Context> context = healthy_context();
  *handle = create_object(*context, {.texels = texels_of(*resource), .is_surface = true});
}

void cuSurfObjectDestroy(CUsurfObject handle) { destroy_object(handle); }

}  // namespace cukiln::cpu
