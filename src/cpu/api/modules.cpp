// Linking and loading.

#include <cukiln/error.hpp>

#include <cstring>
#include <functional>
#include <string_view>

#include "cpu/api/handles.hpp"
#include "cpu/api/loaded.hpp"

namespace cukiln::cpu {
namespace module_api {
namespace {

using driver::JitOption;

/// A linked image is this, the handle of its link, then each unit's name and text with a NUL after
/// each, then one more NUL.
constexpr std::string_view image_magic = "\177cukiln linked PTX";

/// The logs among a call's options.
class Logs {
 public:
  Logs(unsigned count, const JitOption* keys, void** values) {
    require(count == 0 || (keys != nullptr && values != nullptr));
    for (unsigned i = 0; i < count; ++i) {
      if (keys[i] == JitOption::error_log) errors_ = static_cast<char*>(values[i]);
      if (keys[i] == JitOption::error_log_size)
        capacity_ = reinterpret_cast<std::size_t>(values[i]);
    }
  }

  [[noreturn]] void refuse(Status status, std::string_view message) const {
    if (errors_ && capacity_ > 0) errors_[message.copy(errors_, capacity_ - 1)] = '\0';
    throw Refusal{status};
  }

  /// Does `work`, and turns what it finds wrong with the code into a log and a status.
  void reporting(const std::function<void()>& work) const {
    try {
      work();
    } catch (const BuildError& error) {
      const auto status = static_cast<Status>(error.details().status);
      refuse(status == Status::success ? Status::invalid_ptx : status, error.what());
    }
  }

 private:
  char* errors_ = nullptr;
  std::size_t capacity_ = 0;
};

struct Link {
  Logs logs;
  std::string image;
  std::vector<ptx::Module> units;
  bool is_complete = false;

  // Only loading finds what the device lacks, and that belongs in the link's log. So a link loads
  // its result, and keeps it for whoever first loads the image in the same context.
  std::mutex mutex;
  std::shared_ptr<LoadedModule> loaded;

  explicit Link(const Logs& its_logs) : logs(its_logs), image(image_magic) {}
};

std::shared_ptr<LoadedModule> load_units(std::vector<ptx::Module> units) {
  auto loaded = std::make_shared<LoadedModule>();
  loaded->context = healthy_context();
  loaded->module =
      std::make_shared<Module>(std::make_shared<Linked>(std::move(units)), *loaded->context);
  return loaded;
}

void refuse_machine_code(const Logs& logs, std::string_view name) {
  logs.refuse(Status::no_binary_for_gpu,
              std::string(name) + ": the CPU device runs PTX, and cannot run machine code");
}

void create_link(unsigned count, JitOption* keys, void** values, driver::Link* handle) {
  const auto link = std::make_shared<Link>(Logs(count, keys, values));
  give_handle(handle, link, healthy_context().get());
  link->image.append(reinterpret_cast<const char*>(handle), sizeof(driver::Link));
}

void add_to_link(driver::Link handle, driver::JitInput kind, void* bytes, std::size_t size,
                 const char* name, unsigned, JitOption*, void**) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(bytes != nullptr && !link->is_complete);
  const std::string file = name && *name != '\0' ? name : "input.ptx";
  if (kind != driver::JitInput::ptx) refuse_machine_code(link->logs, file);
  std::string_view text(static_cast<const char*>(bytes), size);
  text = text.substr(0, text.find('\0'));
  link->logs.reporting([&] { link->units.push_back(read_unit(text, file)); });
  link->image.append(file).append(1, '\0').append(text).append(1, '\0');
}

void complete_link(driver::Link handle, void** image, std::size_t* size) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(image != nullptr && !std::exchange(link->is_complete, true));
  link->logs.reporting([&] { link->loaded = load_units(std::move(link->units)); });
  *image = link->image.data();
  if (size) *size = link->image.size() + 1;
}

void destroy_link(driver::Link handle) { take_object<Link>(handle); }

std::shared_ptr<LoadedModule> load_linked(const char* image) {
  driver::Link handle = nullptr;
  std::memcpy(static_cast<void*>(&handle), image, sizeof(driver::Link));
  if (const std::shared_ptr<Link> link = find_object<Link>(handle)) {
    const std::lock_guard lock(link->mutex);
    const bool is_own = image == link->image.data() + image_magic.size();
    if (is_own && link->loaded && link->loaded->context == healthy_context()) {
      return std::move(link->loaded);
    }
  }
  std::vector<ptx::Module> units;
  for (const char* next = image + sizeof(driver::Link); *next != '\0';) {
    const std::string_view name = next;
    const std::string_view text = next + name.size() + 1;
    units.push_back(read_unit(text, name));
    next += name.size() + text.size() + 2;
  }
  return load_units(std::move(units));
}

void load(driver::Module* handle, const void* bytes, unsigned count, JitOption* keys,
          void** values) {
  require(handle != nullptr && bytes != nullptr);
  const Logs logs(count, keys, values);
  const char* image = static_cast<const char*>(bytes);
  const auto begins_with = [&](std::string_view magic) {
    return std::strncmp(image, magic.data(), magic.size()) == 0;
  };
  if (begins_with("\177ELF") || begins_with("\x50\xED\x55\xBA")) refuse_machine_code(logs, "input");
  logs.reporting([&] {
    const std::shared_ptr<LoadedModule> loaded = begins_with(image_magic)
                                                     ? load_linked(image + image_magic.size())
                                                     : load_units({read_unit(image, "input.ptx")});
    give_handle(handle, loaded, loaded->context.get());
  });
}

// Launches that are still queued keep the code and its variables alive.
void unload(driver::Module handle) {
  const std::shared_ptr<LoadedModule> loaded = take_object<LoadedModule>(handle);
  const std::lock_guard lock(loaded->mutex);
  for (const auto& [kernel, function] : loaded->functions) take_object<LoadedKernel>(function);
}

std::shared_ptr<LoadedModule> module_to_search(driver::Module handle, const char* name) {
  require(name != nullptr);
  std::shared_ptr<LoadedModule> loaded = object_of<LoadedModule>(handle);
  require_success(loaded->context->status());
  return loaded;
}

void find_function(driver::Function* function, driver::Module handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  Kernel* kernel = nullptr;
  Logs(0, nullptr, nullptr).reporting([&] { kernel = loaded->module->find_kernel(name); });
  require(kernel != nullptr, Status::not_found);
  const std::lock_guard lock(loaded->mutex);
  driver::Function& known = loaded->functions[kernel];
  if (!known) {
    give_handle(
        &known,
        std::make_shared<LoadedKernel>(LoadedKernel{loaded->context, loaded->module, kernel}),
        loaded->context.get());
  }
  out(function) = known;
}

const char* kernel_refusal(driver::Module handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = find_object<LoadedModule>(handle);
  try {
    if (loaded && name != nullptr) loaded->module->find_kernel(name);
    return nullptr;
  } catch (const BuildError& error) {
    return loaded->module->keep(error.what());
  }
}

void find_global(Address* address, std::size_t* size, driver::Module handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  const Allocation* variable = loaded->module->find_variable(name);
  require(variable != nullptr, Status::not_found);
  if (address) *address = variable->begin;
  if (size) *size = variable->size;
}

}  // namespace
}  // namespace module_api

void add_module_entries(driver::Table& table) {
  table.link_create = entry<module_api::create_link>;
  table.link_add = entry<module_api::add_to_link>;
  table.link_complete = entry<module_api::complete_link>;
  table.link_destroy = entry<module_api::destroy_link>;
  table.module_load = entry<module_api::load>;
  table.module_unload = entry<module_api::unload>;
  table.module_function = entry<module_api::find_function>;
  table.module_global = entry<module_api::find_global>;
  table.extension.kernel_refusal = module_api::kernel_refusal;
}

}  // namespace cukiln::cpu
