#pragma once

#include <cstdint>

// DLPack's structs, laid out as dlpack.h's.
namespace cukiln::runtime::dlpack {

enum DeviceType : std::int32_t {
  none = 0,
  cpu = 1,
  cuda = 2,
  cuda_host = 3,
  extension = 12,
  cuda_managed = 13
};
enum TypeCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  floating = 2,
  bfloat = 4,
  boolean = 6,
  float8_e4m3fn = 10,
  float8_e5m2 = 12,
  float4_e2m1fn = 17
};

struct Tensor {
  void* data;
  DeviceType device_type;
  std::int32_t device_id;
  std::int32_t rank;
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements. Before DLPack 1.2, null if dense.
  std::uint64_t byte_offset;
};

/// `DLManagedTensor`.
struct Managed {
  Tensor tensor;
  void* manager;
  void (*deleter)(Managed*);
};

/// `DLManagedTensorVersioned`.
struct Versioned {
  static constexpr std::uint64_t read_only = 1, sub_byte_type_padded = 4;

  std::uint32_t major = 1;
  std::uint32_t minor = 1;
  void* manager;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

}  // namespace cukiln::runtime::dlpack
