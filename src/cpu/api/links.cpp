// The driver's linker.

#include <cstring>

#include "cpu/api/code.hpp"
#include "cpu/api/loaded.hpp"

namespace cukiln::cpu {
namespace {

struct Link {
  Link(const Logs& its_logs, const Profile& its_profile) : logs(its_logs), profile(its_profile) {}

  Logs logs;
  const Profile& profile;
  std::string image{linked_magic};
  std::vector<ptx::Module> units;
  bool is_complete = false;

  // Unsupported features are detected only on load, but belong in the link's error log. So
  // cuLinkComplete loads the module, and keeps it for the first load in the same context.
  std::mutex mutex;
  std::shared_ptr<LoadedModule> loaded;
};

InputKind input_kind(CUjitInputType type) {
  switch (type) {
    case CU_JIT_INPUT_CUBIN: return InputKind::cubin;
    case CU_JIT_INPUT_PTX: return InputKind::ptx;
    case CU_JIT_INPUT_FATBINARY: return InputKind::fatbin;
    case CU_JIT_INPUT_OBJECT: return InputKind::object;
    case CU_JIT_INPUT_LIBRARY: return InputKind::archive;
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

}  // namespace

void cuLinkCreate(unsigned count, CUjit_option* keys, void** values, CUlinkState* handle) {
  const std::shared_ptr<Context> context = healthy_context();
  const auto link = std::make_shared<Link>(Logs(count, keys, values), context->profile);
  give_handle(handle, link, context.get());
  link->image.append(reinterpret_cast<const char*>(handle), sizeof(CUlinkState));
}

void cuLinkAddData(CUlinkState handle, CUjitInputType type, void* bytes, std::size_t size,
                   const char* name, unsigned, CUjit_option*, void**) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(bytes != nullptr && !link->is_complete);
  const std::string file = name && *name != '\0' ? name : "input.ptx";
  const std::string_view data(static_cast<const char*>(bytes), size);
  link->logs.reporting([&] {
    for (const auto& [unit, text] : sources_in(input_kind(type), data, file, link->profile)) {
      link->units.push_back(read_unit(text, unit));
      link->image.append(unit).append(1, '\0').append(text).append(1, '\0');
    }
  });
}

void cuLinkAddFile(CUlinkState handle, CUjitInputType type, const char* path, unsigned count,
                   CUjit_option* keys, void** values) {
  std::string bytes = read_input(path);
  cuLinkAddData(handle, type, bytes.data(), bytes.size(), path, count, keys, values);
}

void cuLinkComplete(CUlinkState handle, void** image, std::size_t* size) {
  const std::shared_ptr<Link> link = object_of<Link>(handle);
  require(image != nullptr && !std::exchange(link->is_complete, true));
  link->logs.reporting(
      [&] { link->loaded = load_here(std::make_shared<Linked>(std::move(link->units))); });
  *image = link->image.data();
  if (size) *size = link->image.size() + 1;
}

void cuLinkDestroy(CUlinkState handle) { take_object<Link>(handle); }

std::shared_ptr<LoadedModule> take_linked(const void* image) {
  const char* code = static_cast<const char*>(image);
  if (std::strncmp(code, linked_magic.data(), linked_magic.size()) != 0) return nullptr;
  CUlinkState handle = nullptr;
  std::memcpy(static_cast<void*>(&handle), code + linked_magic.size(), sizeof(CUlinkState));
  const std::shared_ptr<Link> link = find_object<Link>(handle);
  if (!link || code != link->image.data()) return nullptr;
  const std::lock_guard lock(link->mutex);
  if (!link->loaded || link->loaded->context != healthy_context()) return nullptr;
  return std::move(link->loaded);
}

}  // namespace cukiln::cpu
