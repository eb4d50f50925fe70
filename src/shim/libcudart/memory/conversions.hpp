// Converts the runtime's pointers and channel descriptions to the driver's, and back.
#pragma once

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

/// For an output parameter, or an array of pointers.
inline CUdeviceptr* as_addresses(const void* const* pointers) {
  return static_cast<CUdeviceptr*>(const_cast<void*>(static_cast<const void*>(pointers)));
}

struct ArrayFormat {
  CUarray_format type;
  unsigned channels;
};

/// Throws cudaErrorInvalidChannelDescriptor if no array can have these channels.
ArrayFormat format_of(const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc channels_of(const ArrayFormat& format);

CUDA_ARRAY3D_DESCRIPTOR descriptor_of(CUarray array);
cudaChannelFormatDesc channels_of(CUarray array);
std::size_t element_bytes(CUarray array);

}  // namespace cukiln::shim
