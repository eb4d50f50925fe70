// The loader's audit module (see rtld-audit(7)) in each process under `cukiln exec`. It runs apart
// from the program's libraries, and uses only the C library, so that it loads fast.

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "shim/hooks/line_info.hpp"
#include "shim/hooks/static_tls.hpp"

namespace cukiln::hooks {
namespace {

std::string_view file_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash != nullptr ? slash + 1 : path;
}

/// The name of our library that stands in for `path`, or null.
const char* stand_in_for(const char* path) {
  static constexpr std::pair<std::string_view, const char*> stand_ins[] = {
      {"libcuda.so", "libcuda.so.1"},
      {"libcudart.so.12", "libcudart.so.12"},
      {"libcudart.so.13", "libcudart.so.13"}};
  std::string_view name = file_name(path);
  char target[PATH_MAX];
  if (name == "libcudart.so" && realpath(path, target) != nullptr) name = file_name(target);
  if (name == "libcudart.so") return "libcudart.so.13";
  for (const auto& [stem, ours] : stand_ins) {
    if (name.starts_with(stem) && (name.size() == stem.size() || name[stem.size()] == '.'))
      return ours;
  }
  return nullptr;
}

/// The path of `name` beside this module. The loader holds a lock, and copies the text.
char* path_beside_us(const char* name) {
  static char path[PATH_MAX];
  Dl_info module{};
  dladdr(path, &module);
  const auto length = static_cast<int>(file_name(module.dli_fname).data() - module.dli_fname);
  std::snprintf(path, sizeof path, "%.*s%s", length, module.dli_fname, name);
  return path;
}

}  // namespace
}  // namespace cukiln::hooks

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): link.h's are reserved names.

unsigned la_version(unsigned) { return LAV_CURRENT; }

/// Unlike LD_LIBRARY_PATH, this also wins over DT_RPATH and over a library's full path.
char* la_objsearch(const char* name, uintptr_t*, unsigned origin) {
  using namespace cukiln::hooks;
  const char* ours = origin == LA_SER_ORIG ? stand_in_for(name) : nullptr;
  return ours != nullptr ? path_beside_us(ours) : const_cast<char*>(name);
}

unsigned la_objopen(link_map* object, Lmid_t, uintptr_t*) {
  using namespace cukiln::hooks;
  make_room_for_tls(*object);
  const std::string_view name = file_name(object->l_name);
  const bool is_compiler = name.starts_with("libnvrtc.") || name.starts_with("libnvJitLink.");
  return LA_FLG_BINDFROM | (is_compiler ? LA_FLG_BINDTO : 0);
}

void la_activity(uintptr_t*, unsigned state) {
  if (state == LA_ACT_CONSISTENT) cukiln::hooks::note_program_loaded();
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned, uintptr_t*, uintptr_t*, unsigned*,
                       const char* name) {
  const std::string_view function = name;
  const bool takes_options = function == "nvrtcCompileProgram" || function == "nvJitLinkCreate" ||
                             function.starts_with("__nvJitLinkCreate_");
  return takes_options ? cukiln::hooks::with_line_info(symbol->st_value) : symbol->st_value;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
