// Texture and surface objects.

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {
namespace {

CUDA_RESOURCE_DESC resource_for_driver(const cudaResourceDesc& given) {
  CUDA_RESOURCE_DESC resource{given.resType};
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) {
    resource.res.array = {given.res.array};
  } else if (given.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    resource.res.mipmap = {given.res.mipmap};
  } else if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& [pointer, channels, size] = given.res.linear;
    const auto [type, count] = format_of(channels);
    resource.res.linear = {address_of(pointer), type, count, size};
  } else {
    require(given.resType == CU_RESOURCE_TYPE_PITCH2D);
    const auto& [pointer, channels, width, height, pitch] = given.res.pitch2D;
    const auto [type, count] = format_of(channels);
    resource.res.pitch2D = {address_of(pointer), type, count, width, height, pitch};
  }
  return resource;
}

cudaResourceDesc resource_for_runtime(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{given.resType};
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) {
    resource.res.array = given.res.array.hArray;
  } else if (given.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    resource.res.mipmap = given.res.mipmap.hMipmappedArray;
  } else if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& [address, type, count, size] = given.res.linear;
    resource.res.linear = {reinterpret_cast<void*>(address), channels_of({type, count}), size};
  } else {
    const auto& [address, type, count, width, height, pitch] = given.res.pitch2D;
    resource.res.pitch2D = {reinterpret_cast<void*>(address), channels_of({type, count}), width,
                            height, pitch};
  }
  return resource;
}

cudaChannelFormatDesc channels_in(const cudaResourceDesc& resource) {
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) return resource.res.linear.desc;
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) return resource.res.pitch2D.desc;
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) return channels_of(resource.res.array);
  CUarray first = nullptr;
  cuMipmappedArrayGetLevel(&first, resource.res.mipmap, 0);
  return channels_of(first);
}

/// Only small integers can be normalised, and only floats filtered.
void check_read_mode(const cudaTextureDesc& sampler, const cudaResourceDesc& resource) {
  const cudaChannelFormatDesc channels = channels_in(resource);
  const bool is_integer = channels.f != cudaChannelFormatKindFloat;
  if (sampler.readMode == cudaReadModeNormalizedFloat) {
    require(is_integer && channels.x <= 16, cudaErrorInvalidNormSetting);
  } else {
    require(!is_integer || sampler.filterMode != CU_TR_FILTER_MODE_LINEAR,
            cudaErrorInvalidFilterSetting);
  }
}

CUDA_TEXTURE_DESC sampler_for_driver(const cudaTextureDesc& given) {
  const auto flag = [](int is_set, unsigned bit) { return is_set != 0 ? bit : 0; };
  const unsigned flags =
      flag(given.readMode == cudaReadModeElementType, CU_TRSF_READ_AS_INTEGER) |
      flag(given.normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES) |
      flag(given.sRGB, CU_TRSF_SRGB) |
      flag(given.disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) |
      flag(given.seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP);
  return {given.addressMode,         given.filterMode,          flags,
          given.maxAnisotropy,       given.mipmapFilterMode,    given.mipmapLevelBias,
          given.minMipmapLevelClamp, given.maxMipmapLevelClamp, given.borderColor};
}

cudaTextureDesc sampler_for_runtime(const CUDA_TEXTURE_DESC& given) {
  const auto has = [&](unsigned bit) { return (given.flags & bit) != 0; };
  return {given.addressMode,
          given.filterMode,
          has(CU_TRSF_READ_AS_INTEGER) ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
          has(CU_TRSF_SRGB),
          given.borderColor,
          has(CU_TRSF_NORMALIZED_COORDINATES),
          given.maxAnisotropy,
          given.mipmapFilterMode,
          given.mipmapLevelBias,
          given.minMipmapLevelClamp,
          given.maxMipmapLevelClamp,
          has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
          has(CU_TRSF_SEAMLESS_CUBEMAP)};
}

/// The two APIs give a view the same fields.
template <class View>
View view_like(const auto& given) {
  return {given.format,           given.width,           given.height,     given.depth,
          given.firstMipmapLevel, given.lastMipmapLevel, given.firstLayer, given.lastLayer};
}

}  // namespace

CUDART_FUNCTION(cudaCreateTextureObject, CUtexObject* texture, const cudaResourceDesc* resource,
                const cudaTextureDesc* sampler, const cudaResourceViewDesc* view) {
  const CUDA_RESOURCE_DESC texels = resource_for_driver(out(resource));
  const CUDA_TEXTURE_DESC reading = sampler_for_driver(out(sampler));
  if (!view || view->format == CU_RES_VIEW_FORMAT_NONE) check_read_mode(*sampler, *resource);
  const auto part = view_like<CUDA_RESOURCE_VIEW_DESC>(view ? *view : cudaResourceViewDesc{});
  cuTexObjectCreate(texture, &texels, &reading, view ? &part : nullptr);
}

CUDART_FORWARD(cudaDestroyTextureObject, cuTexObjectDestroy, CUtexObject)

CUDART_FUNCTION(cudaGetTextureObjectResourceDesc, cudaResourceDesc* resource, CUtexObject texture) {
  CUDA_RESOURCE_DESC found{};
  cuTexObjectGetResourceDesc(&found, texture);
  out(resource) = resource_for_runtime(found);
}

CUDART_FUNCTION(cudaGetTextureObjectTextureDesc, cudaTextureDesc* sampler, CUtexObject texture) {
  CUDA_TEXTURE_DESC found{};
  cuTexObjectGetTextureDesc(&found, texture);
  out(sampler) = sampler_for_runtime(found);
}

CUDART_FUNCTION(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc* view,
                CUtexObject texture) {
  CUDA_RESOURCE_VIEW_DESC found{};
  cuTexObjectGetResourceViewDesc(&found, texture);
  out(view) = view_like<cudaResourceViewDesc>(found);
}

CUDART_FUNCTION(cudaCreateSurfaceObject, CUsurfObject* surface, const cudaResourceDesc* resource) {
  const CUDA_RESOURCE_DESC texels = resource_for_driver(out(resource));
  cuSurfObjectCreate(surface, &texels);
}

CUDART_FORWARD(cudaDestroySurfaceObject, cuSurfObjectDestroy, CUsurfObject)

CUDART_FUNCTION(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc* resource,
                CUsurfObject surface) {
  CUDA_RESOURCE_DESC found{};
  cuSurfObjectGetResourceDesc(&found, surface);
  out(resource) = resource_for_runtime(found);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetTexture1DLinearMaxWidth, std::size_t* width,
                       const cudaChannelFormatDesc* channels, int device) {
  const auto [type, count] = format_of(out(channels));
  cuDeviceGetTexture1DLinearMaxWidth(width, type, count, device);
}

}  // namespace cukiln::shim
