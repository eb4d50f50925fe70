#pragma once

#include <cukiln/buffer.hpp>
#include <cukiln/image.hpp>
#include <cukiln/kernel.hpp>

#include <memory>
#include <string_view>
#include <type_traits>

namespace cukiln {

namespace runtime {
class LoadedModule;
}

/// An image loaded on a device. Copies are the same module. It is unloaded some time after its last
/// copy, kernel and variable are gone and its launches have finished.
class Module {
 public:
  /// Finds a kernel by its symbol or its name in the source: `blur`, `image::blur`, `saxpy<float>`,
  /// or `mark(float*)` among overloads. With no name, it takes the only kernel. Throws NameError;
  /// or BuildError if this kernel uses what no input defines, or what the device lacks.
  Kernel kernel(std::string_view name = {}) const;

  /// A `__device__` or `__constant__` variable, by its name in the source. Its size must be that of
  /// `T`; for an array, write `global<float[]>` or `global<float[16]>`.
  ///
  ///     module.global<float>("gain").fill(2.0f);
  ///     std::vector<int> counts = module.global<int[]>("counts").download();
  template <class T>
  Buffer<std::remove_all_extents_t<T>> global(std::string_view name) const {
    using Element = std::remove_all_extents_t<T>;
    std::size_t bytes = 0;
    if constexpr (!std::is_unbounded_array_v<T>) bytes = sizeof(T);
    return detail::Access::make<Buffer<Element>>(
        find_global(name, bytes, type_of<Element>, detail::host_type_name<T>()));
  }

  /// The device that it is loaded on.
  Device device() const;
  /// The image as it was loaded: linked for this device, with the log of its build.
  const Image& image() const;
  /// The `CUmodule`, valid as long as this module.
  CUmod_st* native() const;

 private:
  friend struct detail::Access;
  explicit Module(std::shared_ptr<runtime::LoadedModule> state) : state_(std::move(state)) {}

  detail::Memory find_global(std::string_view name, std::size_t bytes, const Type& element,
                             std::string_view spelling) const;

  std::shared_ptr<runtime::LoadedModule> state_;
};

}  // namespace cukiln
