#pragma once

#include <cukiln/detail/term.hpp>

#include <cstddef>
#include <type_traits>

namespace cukiln {

/// An address on a device, laid out as a `T*`: for the structs that a kernel takes, and for memory
/// that other CUDA code owns. The host cannot dereference it by mistake. It keeps nothing alive.
///
///     struct Mesh { ck::DevicePointer<const float> vertices; int count; };
///     kernel.launch(config, Mesh{vertices.pointer(), count});
template <class T>
class DevicePointer {
 public:
  /// Null.
  constexpr DevicePointer() = default;
  /// Null.
  constexpr DevicePointer(std::nullptr_t) {}
  /// From an address that is valid on the device, such as `cudaMalloc` gives.
  constexpr explicit DevicePointer(T* address) : address_(address) {}
  /// Adds const, or converts to `void`.
  template <class U>
    requires std::is_convertible_v<U*, T*>
  constexpr DevicePointer(DevicePointer<U> other) : address_(other.native()) {}

  /// The raw address, for other CUDA code.
  constexpr T* native() const { return address_; }
  /// False if null.
  constexpr explicit operator bool() const { return address_ != nullptr; }
  /// The address `count` elements on.
  constexpr DevicePointer operator+(std::ptrdiff_t count) const {
    return DevicePointer(address_ + count);
  }
  /// In a traced lambda, an element to read or to assign to.
  decltype(auto) operator[](const detail::Subscript& at) const {
    return Value<DevicePointer>(*this)[at];
  }
  bool operator==(const DevicePointer&) const = default;  ///< Compares addresses.

 private:
  T* address_ = nullptr;
};

}  // namespace cukiln
