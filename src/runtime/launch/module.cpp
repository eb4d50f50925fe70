#include <cukiln/module.hpp>

#include "image/lookup.hpp"
#include "runtime/launch/function.hpp"
#include "runtime/memory/allocation.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln {
namespace {

/// A module's variable. Any kernel of the module may use it.
class ModuleVariable final : public runtime::Allocation {
 public:
  explicit ModuleVariable(runtime::LoadedModule& module)
      : Allocation(module.context, &module.usage), module_(module.shared_from_this()) {}

 private:
  std::shared_ptr<runtime::LoadedModule> module_;
};

}  // namespace

Kernel Module::kernel(std::string_view name) const {
  runtime::LoadedModule& module = runtime::state_of(*this);
  runtime::Function& function = module.function(module.image.kernel(name));
  return detail::Access::make<Kernel>(std::shared_ptr<runtime::Function>(state_, &function));
}

detail::Memory Module::find_global(std::string_view name, std::size_t bytes, const Type& element,
                                   std::string_view spelling) const {
  runtime::LoadedModule& module = runtime::state_of(*this);
  const runtime::Context& context = module.context;
  const std::string symbol = image::find_variable(runtime::state_of(module.image), name);
  const runtime::Context::Current current(context);
  CUdeviceptr address = 0;
  std::size_t size = 0;
  const auto status =
      context.table.cuModuleGetGlobal(&address, &size, module.native(), symbol.c_str());
  if (status == CUDA_ERROR_NOT_FOUND) {
    throw NameError(
        formatted("the linker removed the variable '{}', since no kernel uses it", name));
  }
  context.check(status, "find a variable");

  if (bytes != 0 ? size != bytes : size % element.size != 0) {
    throw ArgumentError(
        formatted("the variable '{}' has {}, but {} has {}{}", name, counted(size, "byte"),
                  spelling, bytes != 0 ? bytes : element.size,
                  bytes == 0                                 ? " for each element"
                  : size > bytes && !contains(spelling, "[") ? "; for an array, ask for T[]"
                                                             : ""));
  }
  return {std::make_shared<ModuleVariable>(module), address, size};
}

Device Module::device() const {
  return detail::Access::make<Device>(runtime::state_of(*this).context.shared_from_this());
}
const Image& Module::image() const { return runtime::state_of(*this).image; }

CUmod_st* Module::native() const { return runtime::state_of(*this).native(); }

}  // namespace cukiln
