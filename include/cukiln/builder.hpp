#pragma once

#include <cukiln/builder/function.hpp>
#include <cukiln/input.hpp>
#include <cukiln/launch_bounds.hpp>
#include <cukiln/owning_string_view.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::ptx {
class ModuleWriter;
}

namespace cukiln::builder {

/// How to write a module.
struct ModuleOptions {
  /// The `.target`, such as `sm_80`. If empty, the lowest that the code allows, from `sm_70` on.
  OwningStringView target{};
  /// Give each instruction the line of the C++ that added it, for faults and profilers.
  bool line_info = false;
};

/// A PTX module that is being written, by one thread at a time. Copies are the same module.
///
///     ptx::Module module;
///     ptx::Function kernel = module.kernel("answer", {{"out", ptx::u64}});
///     kernel.append("st.u32", ptx::address(kernel.argument<ptx::u64>("out")), 42);
///     device.kernel(module.input()).launch({}, out);
class Module {
  using Site = detail::Site;

 public:
  /// An empty module. `name` appears in messages.
  explicit Module(std::string_view name = "built.ptx", const ModuleOptions& options = {},
                  Site site = Site::here());

  /// Begins a kernel.
  Function kernel(std::string_view name, const std::vector<Declaration>& parameters = {},
                  const LaunchBounds& bounds = {}, Site site = Site::here()) const;
  /// Begins a device function, which other inputs can call. An unnamed `result` means `void`.
  Function function(std::string_view name, const std::vector<Declaration>& parameters = {},
                    const Declaration& result = {}, Site site = Site::here()) const;
  /// Declares a device function that another input or the device runtime defines.
  Operand external_function(std::string_view name, const std::vector<Declaration>& parameters = {},
                            const Declaration& result = {}, Site site = Site::here()) const;
  /// A variable in global, constant or shared memory. The operand is its address in that space.
  Operand variable(Space space, const Declaration& declaration, Site site = Site::here()) const;

  /// Folds constants, and removes repeated and dead code. Call it once the module is complete.
  void optimize() const;

  /// The PTX, with the lowest `.version` that the code allows. A body needs no final `ret`.
  std::string text() const;
  /// The PTX, to build or to link with other inputs.
  Input input() const { return Input::ptx(text(), name()); }
  /// As given to the constructor.
  const std::string& name() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<ptx::ModuleWriter> state_;
};

}  // namespace cukiln::builder
