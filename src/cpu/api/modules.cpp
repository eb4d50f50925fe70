// Linking and loading.

#include <cukiln/error.hpp>

#include <cstring>
#include <functional>
#include <string_view>

#include "cpu/api/loaded.hpp"
#include "cpu/api/streams/capture.hpp"
#include "image/containers.hpp"

namespace cukiln::cpu {
namespace {

/// A linked image consists of this magic string, the CUlinkState handle, each unit's NUL-terminated
/// name and text, and a final NUL.
constexpr std::string_view image_magic = "\177cukiln linked PTX";

/// The error log buffer from a call's JIT options.
class Logs {
 public:
  Logs(unsigned count, const CUjit_option* keys, void** values) {
    require(count == 0 || (keys != nullptr && values != nullptr));
    for (unsigned i = 0; i < count; ++i) {
      if (keys[i] == CU_JIT_ERROR_LOG_BUFFER) errors_ = static_cast<char*>(values[i]);
      if (keys[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        capacity_ = reinterpret_cast<std::size_t>(values[i]);
    }
  }

  [[noreturn]] void refuse(CUresult status, std::string_view message) const {
    if (errors_ && capacity_ > 0) errors_[message.copy(errors_, capacity_ - 1)] = '\0';
    throw Refusal{status};
  }

  /// Runs `work`, and converts a BuildError or InputError into a log message and a status.
  void reporting(const std::function<void()>& work) const {
    try {
      work();
    } catch (const BuildError& error) {
      const auto status = static_cast<CUresult>(error.details().status);
      refuse(status == CUDA_SUCCESS ? CUDA_ERROR_INVALID_PTX : status, error.what());
    } catch (const InputError& error) {
      refuse(CUDA_ERROR_INVALID_IMAGE, error.what());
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

  // Unsupported features are detected only on load, but belong in the link's error log. So
  // cuLinkComplete loads the module, and keeps it for the first load in the same context.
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
  logs.refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
              std::string(name) + ": the CPU device runs PTX, and cannot run machine code");
}

/// Picks the best PTX for the device from each translation unit in a fatbin, object or archive.
std::vector<image::Unit> ptx_in(InputKind kind, std::string_view bytes, const std::string& name,
                                const Logs& logs) {
  std::vector<image::Unit> units;
  for (const image::Contained& contained : image::read_container(kind, bytes, name)) {
    units.push_back(image::choose_unit(contained, Target(current_context()->profile.id)));
    if (units.back().ptx.empty()) refuse_machine_code(logs, contained.name);
  }
  return units;
}

std::shared_ptr<LoadedModule> load_linked(const char* image) {
  CUlinkState handle = nullptr;
  std::memcpy(static_cast<void*>(&handle), image, sizeof(CUlinkState));
  if (const std::shared_ptr<Link> link = find_object<Link>(handle)) {
    const std::lock_guard lock(link->mutex);
    const bool is_own = image == link->image.data() + image_magic.size();
    if (is_own && link->loaded && link->loaded->context == healthy_context()) {
      return std::move(link->loaded);
    }
  }
  std::vector<ptx::Module> units;
  for (const char* next = image + sizeof(CUlinkState); *next != '\0';) {
    const std::string_view name = next;
    const std::string_view text = next + name.size() + 1;
    units.push_back(read_unit(text, name));
    next += name.size() + text.size() + 2;
  }
  return load_units(std::move(units));
}

std::shared_ptr<LoadedModule> module_to_search(CUmodule handle, const char* name) {
  require(name != nullptr);
  std::shared_ptr<LoadedModule> loaded = object_of<LoadedModule>(handle);
  require_success(loaded->context->status());
  return loaded;
}

}  // namespace

void cuLinkCreate(unsigned count, CUjit_option* keys, void** values, CUlinkState* handle) {
  const auto link = std::make_shared<Link>(Logs(count, keys, values));
  give_handle(handle, link, healthy_context().get());
  link->image.append(reinterpret_cast<const char*>(handle), sizeof(CUlinkState));
}

void cuLinkAddData(CUlinkState handle, CUjitInputType kind, void* bytes, std::size_t size,
                   const char* name, unsigned, CUjit_option*, void**) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(bytes != nullptr && !link->is_complete);
  const std::string file = name && *name != '\0' ? name : "input.ptx";
  if (kind == CU_JIT_INPUT_CUBIN) refuse_machine_code(link->logs, file);
  const auto add = [&](std::string_view unit, std::string_view text) {
    link->units.push_back(read_unit(text, unit));
    link->image.append(unit).append(1, '\0').append(text).append(1, '\0');
  };
  const std::string_view data(static_cast<const char*>(bytes), size);
  link->logs.reporting([&] {
    if (kind == CU_JIT_INPUT_PTX) return add(file, data.substr(0, data.find('\0')));
    const InputKind container = kind == CU_JIT_INPUT_FATBINARY ? InputKind::fatbin
                                : kind == CU_JIT_INPUT_OBJECT  ? InputKind::object
                                                               : InputKind::archive;
    for (const image::Unit& unit : ptx_in(container, data, file, link->logs))
      add(unit.name, unit.ptx);
  });
}

void cuLinkComplete(CUlinkState handle, void** image, std::size_t* size) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(image != nullptr && !std::exchange(link->is_complete, true));
  link->logs.reporting([&] { link->loaded = load_units(std::move(link->units)); });
  *image = link->image.data();
  if (size) *size = link->image.size() + 1;
}

void cuLinkDestroy(CUlinkState handle) { take_object<Link>(handle); }

void cuModuleLoadDataEx(CUmodule* handle, const void* bytes, unsigned count, CUjit_option* keys,
                        void** values) {
  require(handle != nullptr && bytes != nullptr);
  const Logs logs(count, keys, values);
  const char* code = static_cast<const char*>(bytes);
  const auto begins_with = [&](std::string_view magic) {
    return std::strncmp(code, magic.data(), magic.size()) == 0;
  };
  // In a program, nvcc wraps a fatbin in a magic number, a version and a pointer.
  if (begins_with("\xB1\x43\x62\x46"))
    std::memcpy(static_cast<void*>(&code), code + 8, sizeof code);
  if (begins_with("\177ELF")) refuse_machine_code(logs, "input");
  logs.reporting([&] {
    std::shared_ptr<LoadedModule> loaded;
    if (begins_with(image_magic)) {
      loaded = load_linked(code + image_magic.size());
    } else if (begins_with(image::fatbin_magic)) {
      const auto members = ptx_in(InputKind::fatbin, image::fatbin_at(code), "input", logs);
      loaded = load_units({read_unit(members[0].ptx, "input.ptx")});
    } else {
      loaded = load_units({read_unit(code, "input.ptx")});
    }
    give_handle(handle, loaded, loaded->context.get());
  });
}

// Launches that are still queued keep the code and its variables alive.
void cuModuleUnload(CUmodule handle) {
  check_unsafe_call();
  const std::shared_ptr<LoadedModule> loaded = take_object<LoadedModule>(handle);
  const std::lock_guard lock(loaded->mutex);
  for (const auto& [kernel, function] : loaded->functions) take_object<LoadedKernel>(function);
}

void cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  Kernel* kernel = nullptr;
  Logs(0, nullptr, nullptr).reporting([&] { kernel = loaded->module->find_kernel(name); });
  require(kernel != nullptr, CUDA_ERROR_NOT_FOUND);
  const std::lock_guard lock(loaded->mutex);
  CUfunction& known = loaded->functions[kernel];
  if (!known) {
    give_handle(
        &known,
        std::make_shared<LoadedKernel>(LoadedKernel{loaded->context, loaded->module, kernel}),
        loaded->context.get());
  }
  out(function) = known;
}

void cuModuleGetGlobal(Address* address, std::size_t* size, CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  const Allocation* variable = loaded->module->find_variable(name);
  require(variable != nullptr, CUDA_ERROR_NOT_FOUND);
  if (address) *address = variable->begin;
  if (size) *size = variable->size;
}

const char* kernel_refusal(CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = find_object<LoadedModule>(handle);
  try {
    if (loaded && name != nullptr) loaded->module->find_kernel(name);
    return nullptr;
  } catch (const BuildError& error) {
    return loaded->module->keep(error.what());
  }
}

}  // namespace cukiln::cpu
