// Texture and surface objects.

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/arrays.hpp"
#include "cpu/texture/limits.hpp"
#include "cpu/texture/texture.hpp"

namespace cukiln::cpu {
namespace {

/// What a handle points to: the object that kernels read, and then what it was made from.
struct DescribedObject {
  TextureObject object;
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampler{};
  CUDA_RESOURCE_VIEW_DESC view{};
};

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
    return object_of<Array>(resource.res.array.hArray, CUDA_ERROR_INVALID_VALUE)->texels;
  if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    return object_of<MipmappedArray>(resource.res.mipmap.hMipmappedArray, CUDA_ERROR_INVALID_VALUE)
        ->texels;
  }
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

/// The views' formats come in threes, of one, two and four channels. Compressed ones follow.
TexelFormat format_of(CUresourceViewFormat format) {
  constexpr std::array types{CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,
                             CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
                             CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                             CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  require(format <= CU_RES_VIEW_FORMAT_UNSIGNED_BC7);
  require(format <= CU_RES_VIEW_FORMAT_FLOAT_4X32, CUDA_ERROR_NOT_SUPPORTED);
  const unsigned index = format - CU_RES_VIEW_FORMAT_UINT_1X8;
  return {types[index / 3], 1U << index % 3};
}

Texels viewed(Texels texels, const CUDA_RESOURCE_VIEW_DESC& view) {
  const TexelFormat format =
      view.format == CU_RES_VIEW_FORMAT_NONE ? texels.format : format_of(view.format);
  require(format.bytes() == texels.format.bytes() && std::cmp_equal(view.width, texels.size[0]) &&
          view.firstMipmapLevel <= view.lastMipmapLevel && view.lastMipmapLevel < texels.levels);
  texels = texels.from_level(view.firstMipmapLevel);
  texels.format = format;
  texels.levels = view.lastMipmapLevel - view.firstMipmapLevel + 1;
  if (!traits(texels.geometry).is_layered) return texels;
  require(view.firstLayer <= view.lastLayer && view.lastLayer < texels.size[2]);
  const std::int64_t layers = view.lastLayer - view.firstLayer + 1;
  require(layers == texels.size[2] || (texels.levels == 1 && !traits(texels.geometry).is_cubemap),
          CUDA_ERROR_NOT_SUPPORTED);
  texels.address = texels.row_address({0, 0, view.firstLayer});
  texels.size[2] = layers;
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
                  .has_normalized_coordinates =
                      is_cubemap || texels.levels > 1 || has(CU_TRSF_NORMALIZED_COORDINATES),
                  .gives_integers = !format.is_float() &&
                                    (format.channel_bytes() == 4 || has(CU_TRSF_READ_AS_INTEGER)),
                  .is_seamless = has(CU_TRSF_SEAMLESS_CUBEMAP),
                  .level_bias = given.mipmapLevelBias,
                  .lowest_level = given.minMipmapLevelClamp,
                  .highest_level = given.maxMipmapLevelClamp};
  sampler.blends_levels =
      given.mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR && !sampler.gives_integers;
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

Address create_object(const Context& context, const DescribedObject& object) {
  const Allocation& record =
      address_space().allocate(Allocation::Kind::texture, context, sizeof object);
  std::memcpy(record.bytes, &object, sizeof object);
  return record.begin;
}

DescribedObject described(Address handle) {
  const FoundAllocation record(handle, sizeof(DescribedObject));
  require(record.is(Allocation::Kind::texture));
  DescribedObject object;
  std::memcpy(&object, record->bytes, sizeof object);
  return object;
}

void destroy_object(Address handle) {
  const std::shared_ptr<Context> context = current_context();
  if (handle == 0) return;
  require(address_space().give_up(handle, Allocation::Kind::texture));
  // Programs destroy an object straight after a launch, as NVIDIA's samples do.
  context->after_all(std::make_shared<Task>([handle](const TaskPointer&) {
    address_space().free(handle);
    return true;
  }));
}

}  // namespace

void cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                       const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
  require(handle != nullptr && resource != nullptr && sampler != nullptr);
  const std::shared_ptr<Context> context = healthy_context();
  // Only an array has views.
  const bool is_viewed = view && resource->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  const Texels texels = is_viewed ? viewed(texels_of(*resource), *view) : texels_of(*resource);
  *handle = create_object(*context, {{texels, sampler_of(*sampler, texels)},
                                     *resource,
                                     *sampler,
                                     is_viewed ? *view : CUDA_RESOURCE_VIEW_DESC{}});
}

void cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject handle) {
  out(resource) = described(handle).resource;
}

void cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampler, CUtexObject handle) {
  out(sampler) = described(handle).sampler;
}

void cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject handle) {
  out(view) = described(handle).view;
}

void cuTexObjectDestroy(CUtexObject handle) { destroy_object(handle); }

void cuSurfObjectCreate(CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
  require(handle != nullptr && resource != nullptr && resource->resType == CU_RESOURCE_TYPE_ARRAY);
  const std::shared_ptr<Context> context = healthy_context();
  *handle =
      create_object(*context, {{.texels = texels_of(*resource), .is_surface = true}, *resource});
}

void cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject handle) {
  cuTexObjectGetResourceDesc(resource, handle);
}

void cuSurfObjectDestroy(CUsurfObject handle) { destroy_object(handle); }

void cuDeviceGetTexture1DLinearMaxWidth(std::size_t* width, CUarray_format type, unsigned channels,
                                        CUdevice device) {
  require_device(device);
  require(TexelFormat{type, channels}.is_valid());
  out(width) = texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
}

}  // namespace cukiln::cpu
