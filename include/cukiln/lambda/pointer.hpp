#pragma once

#include <cukiln/detail/access.hpp>
#include <cukiln/device_pointer.hpp>
#include <cukiln/lambda/operators.hpp>
#include <cukiln/size.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cukiln {

template <class T>
class Buffer;
template <class T>
class HostBuffer;

/// A traced `T*` into global, shared or local memory. Assignment cannot change its state space.
template <class T>
using Pointer = Value<DevicePointer<T>>;

namespace detail {

template <class From, class To>
concept PointsAs = std::is_same_v<std::remove_const_t<To>, From> || std::is_same_v<To, From>;

/// The operand of a unary operator, with the line that uses it.
template <class T>
struct Located {
  Id id;
  Site site;

  Located(const T& operand, Site caller = Site::here()) : id(id_of(operand)), site(caller) {}
};

}  // namespace detail

/// See `Pointer`.
template <class T>
class Value<DevicePointer<T>> : public detail::Traced {
  static constexpr detail::ScalarType number = detail::ScalarType::pointer;

 public:
  using value_type = DevicePointer<T>;  ///< The type on the host.
  using element_type = T;               ///< What it points to.

  /// Null.
  Value(std::nullptr_t = nullptr) : Traced(detail::convert(number)) {}
  /// A new variable.
  Value(const Value& other) : Traced(detail::convert(number, detail::term(other))) {}
  /// Adds const.
  template <detail::PointsAs<T> U>
  Value(const Pointer<U>& other) : Traced(detail::convert(number, detail::term(other))) {}
  /// The start of a buffer, which the launch then uses.
  template <detail::PointsAs<T> U>
  Value(const Buffer<U>& buffer) : Traced(detail::capture(detail::Access::state(buffer))) {}
  /// Likewise, of mapped host memory.
  template <detail::PointsAs<T> U>
  Value(const HostBuffer<U>& buffer) : Traced(detail::capture(detail::Access::state(buffer))) {}
  /// An address on the device.
  template <detail::PointsAs<T> U>
  Value(const DevicePointer<U>& pointer) : Value(detail::Source{.host = &pointer}) {}
  /// For the library.
  explicit Value(detail::Id id) : Traced(id) {}
  /// For the library.
  explicit Value(const detail::Source& from) : Traced(detail::read(number, from)) {}

  /// Sets a variable.
  Value& operator=(const Value& other) & {  // NOLINT(bugprone-unhandled-self-assignment)
    detail::assign(id_of(*this), detail::term(other));
    return *this;
  }
  /// Stores to an element of memory.
  void operator=(const Value& other) && { detail::store(id_of(*this), detail::term(other)); }

  /// An element, to read or to assign to. Of an array of arrays, it is a pointer to the row.
  decltype(auto) operator[](const detail::Subscript& at) const {
    detail::locate(at.site);
    return element(detail::advance(id_of(*this), at.index, sizeof(T)));
  }
  /// The first element.
  friend decltype(auto) operator*(const detail::Located<Value>& pointer) {
    detail::locate(pointer.site);
    return element(detail::convert(number, detail::term(pointer.id)));
  }

  /// The same address as another type, for which it must be aligned.
  template <class U>
    requires(!std::is_const_v<T> || std::is_const_v<U>)
  Pointer<U> as() const {
    return Pointer<U>(detail::convert(number, detail::term(*this)));
  }
  /// The address as a number. For shared and local memory, it is an offset in that state space.
  Value<std::uint64_t> address() const {
    return Value<std::uint64_t>(detail::convert(detail::ScalarType::u64, detail::term(*this)));
  }

 private:
  static decltype(auto) element(detail::Id at) {
    if constexpr (std::is_array_v<T>) {
      return Pointer<std::remove_extent_t<T>>(at);
    } else {
      using Element =
          std::conditional_t<std::is_const_v<T>, const Value<std::remove_const_t<T>>, Value<T>>;
      return Element(detail::Source{.pointer = at, .alignment = alignof(T)});
    }
  }
};

template <class T>
Value(Buffer<T>) -> Value<DevicePointer<T>>;
template <class T>
Value(HostBuffer<T>) -> Value<DevicePointer<T>>;

namespace detail {

template <class T, Whole Count>
Pointer<T> operator+(const Pointer<T>& pointer, const Count& count) {
  return Pointer<T>(advance(id_of(pointer), term(count), sizeof(T)));
}

template <class T, Whole Count>
Pointer<T> operator-(const Pointer<T>& pointer, const Count& count) {
  return Pointer<T>(advance(id_of(pointer), term(count), -std::ptrdiff_t{sizeof(T)}));
}

template <class T, class U>
  requires std::is_same_v<const T, const U>
Value<std::ptrdiff_t> operator-(const Pointer<T>& a, const Pointer<U>& b) {
  return cast<std::ptrdiff_t>(a.address() - b.address()) / constant<std::ptrdiff_t>(sizeof(T));
}

#define CUKILN_COMPARISON(symbol)                                         \
  template <class T, class U>                                             \
    requires std::is_same_v<const T, const U>                             \
  Value<bool> operator symbol(const Pointer<T>& a, const Pointer<U>& b) { \
    return a.address() symbol b.address();                                \
  }
CUKILN_COMPARISON(==)
CUKILN_COMPARISON(!=)
CUKILN_COMPARISON(<)
CUKILN_COMPARISON(<=)
CUKILN_COMPARISON(>)
CUKILN_COMPARISON(>=)
#undef CUKILN_COMPARISON

template <class T>
Value<bool> operator==(const Pointer<T>& pointer, std::nullptr_t) {
  return !pointer;
}

template <class T>
Value<bool> operator!=(const Pointer<T>& pointer, std::nullptr_t) {
  return !!pointer;
}

template <class T>
Pointer<T> allocate_array(Storage storage, std::size_t count, Site site) {
  return Pointer<T>(allocate(storage, count, sizeof(T), alignof(T), site));
}

}  // namespace detail

/// An uninitialised array in shared memory, aligned to 16 bytes. Each call makes another. `T` may
/// be an array: `shared<float[33]>(32)` is 32 rows of 33.
template <class T>
Pointer<T> shared(Size count, detail::Site site = detail::Site::here()) {
  return detail::allocate_array<T>(detail::Storage::shared, count, site);
}

/// The start of the launch's `shared_bytes`.
template <class T>
Pointer<T> dynamic_shared(detail::Site site = detail::Site::here()) {
  return detail::allocate_array<T>(detail::Storage::dynamic_shared, 1, site);
}

/// An uninitialised array in per-thread local memory, which takes a traced index. For registers,
/// use an ordinary array of Values and index it on the host.
template <class T>
Pointer<T> local(Size count, detail::Site site = detail::Site::here()) {
  return detail::allocate_array<T>(detail::Storage::local, count, site);
}

}  // namespace cukiln
