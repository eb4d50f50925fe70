// Arrays, and the descriptions of their channels.

#include <algorithm>
#include <array>

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {
namespace {

struct ChannelType {
  CUarray_format type;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr std::array<ChannelType, 8> channel_types{
    {{CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
     {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
     {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
     {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
     {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
     {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
     {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
     {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32}}};

CUDA_ARRAY3D_DESCRIPTOR describe_array(const cudaChannelFormatDesc* channels,
                                       const cudaExtent& extent, unsigned flags) {
  const auto [type, count] = format_of(out(channels));
  return {extent.width, extent.height, extent.depth, type, count, flags};
}

}  // namespace

cudaChannelFormatDesc channels_of(const ArrayFormat& format) {
  const auto* const found = std::ranges::find(channel_types, format.type, &ChannelType::type);
  require(found != channel_types.end(), cudaErrorInvalidChannelDescriptor);
  const auto bits = [&](unsigned channel) { return channel < format.channels ? found->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), found->kind};
}

ArrayFormat format_of(const cudaChannelFormatDesc& channels) {
  // The later kinds are those of video, and the normalised and compressed ones.
  require(channels.f <= cudaChannelFormatKindNone, cudaErrorNotSupported);
  for (const ChannelType& known : channel_types) {
    for (const unsigned count : {1, 2, 4}) {
      if (channels_of({known.type, count}) == channels) return {known.type, count};
    }
  }
  throw Failure{cudaErrorInvalidChannelDescriptor};
}

CUDA_ARRAY3D_DESCRIPTOR descriptor_of(CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  cuArray3DGetDescriptor(&descriptor, array);
  return descriptor;
}

cudaChannelFormatDesc channels_of(CUarray array) {
  const CUDA_ARRAY3D_DESCRIPTOR descriptor = descriptor_of(array);
  return channels_of({descriptor.Format, descriptor.NumChannels});
}

std::size_t element_bytes(CUarray array) {
  const cudaChannelFormatDesc bits = channels_of(array);
  return (bits.x + bits.y + bits.z + bits.w) / 8;
}

extern "C" cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                       cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

CUDART_FUNCTION(cudaMalloc3DArray, CUarray* array, const cudaChannelFormatDesc* channels,
                cudaExtent extent, unsigned flags) {
  const CUDA_ARRAY3D_DESCRIPTOR descriptor = describe_array(channels, extent, flags);
  cuArray3DCreate(array, &descriptor);
}

CUDART_FUNCTION(cudaMallocArray, CUarray* array, const cudaChannelFormatDesc* channels,
                std::size_t width, std::size_t height, unsigned flags) {
  cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

CUDART_FUNCTION(cudaFreeArray, CUarray array) {
  if (array) cuArrayDestroy(array);
}

CUDART_FUNCTION(cudaMallocMipmappedArray, CUmipmappedArray* mipmap,
                const cudaChannelFormatDesc* channels, cudaExtent extent, unsigned levels,
                unsigned flags) {
  const CUDA_ARRAY3D_DESCRIPTOR descriptor = describe_array(channels, extent, flags);
  cuMipmappedArrayCreate(mipmap, &descriptor, levels);
}

CUDART_FORWARD(cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel, CUarray*, CUmipmappedArray,
               unsigned)

CUDART_FUNCTION(cudaFreeMipmappedArray, CUmipmappedArray mipmap) {
  if (mipmap) cuMipmappedArrayDestroy(mipmap);
}

CUDART_FUNCTION(cudaGetChannelDesc, cudaChannelFormatDesc* channels, CUarray array) {
  out(channels) = channels_of(array);
}

CUDART_FUNCTION(cudaArrayGetInfo, cudaChannelFormatDesc* channels, cudaExtent* extent,
                unsigned* flags, CUarray array) {
  const CUDA_ARRAY3D_DESCRIPTOR descriptor = descriptor_of(array);
  if (channels) *channels = channels_of(array);
  if (extent) *extent = {descriptor.Width, descriptor.Height, descriptor.Depth};
  if (flags) *flags = descriptor.Flags;
}

}  // namespace cukiln::shim
