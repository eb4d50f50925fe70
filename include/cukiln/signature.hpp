#pragma once

#include <cukiln/source_code.hpp>
#include <cukiln/type.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace cukiln {

/// One parameter of a kernel.
struct Parameter {
  /// Its own type. In PTX and cubins, an `extern "C"` kernel's pointer looks like any other 8
  /// bytes.
  Type type{};
  /// What it points to, if `type.kind` is `pointer`.
  Type element{};
  /// Whether it points to const.
  bool is_const = false;
  /// As the source spells it (`const float*`), else as PTX does (`.u64`), else its size.
  std::string spelling{};

  /// Whether it takes a buffer: it is a pointer, or 8 bytes that may be one.
  bool may_be_pointer() const {
    const bool is_vague = type.kind == TypeKind::unknown || type.kind == TypeKind::integer;
    return type.kind == TypeKind::pointer || (is_vague && type.size == 8);
  }
};

/// A kernel's names and parameters.
struct Signature {
  std::string name{};                   ///< As in the source: `image::blur<3>`.
  std::string symbol{};                 ///< As in the binary: mangled, unless `extern "C"`.
  std::vector<Parameter> parameters{};  ///< In order.
  int registers = 0;                    ///< For each thread; 0 until there is machine code.
  std::size_t shared_bytes = 0;         ///< Static shared memory; 0 until there is machine code.
  std::array<unsigned, 3> required_block{};  ///< The only block size that it takes; zeros for any.
  /// If a launch's grid counts clusters and not blocks, as with `__block_size__`, the blocks of
  /// each cluster; else zeros.
  std::array<unsigned, 3> grid_cluster{};
};

/// `saxpy<float>(float, const float*, float*, int)`.
std::string to_string(const Signature& signature);

namespace detail {

template <class T>
Parameter parameter_of() {
  using Element = std::conditional_t<std::is_pointer_v<T>, std::remove_pointer_t<T>, void>;
  return {type_of<T>, type_of<Element>, std::is_const_v<Element>, type_name<T>()};
}

template <class... T>
std::vector<Parameter> parameters_of(void (*)(T...)) {
  return {parameter_of<T>()...};
}

}  // namespace detail

/// The signature of a kernel whose C++ type is `Function`: `signature_of<void(float*, int)>("k")`.
template <class Function>
Signature signature_of(const std::string& name) {
  return {name, name, detail::parameters_of(static_cast<Function*>(nullptr))};
}

}  // namespace cukiln
