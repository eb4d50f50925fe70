#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <utility>

namespace cukiln {

SharedLibrary::SharedLibrary(std::string path)
    : path_(std::move(path)), handle_(dlopen(path_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  link_map* map = nullptr;
  if (handle_ == nullptr) {
    const char* reason = dlerror();
    error_ = reason != nullptr ? reason : "the loader gave no reason";
  } else if (dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0) {
    path_ = map->l_name;
  }
}

bool SharedLibrary::is_absent() const {
  // dlerror starts with the name as given only if no file was found; otherwise with the file's path
  // or a missing dependency's name. The rest of the message is localised, so it is not reliable.
  if (path_.find('/') != std::string::npos) return access(path_.c_str(), F_OK) != 0;
  return error_.starts_with(path_ + ":") && error_.find("ELF") == std::string::npos;
}

void* SharedLibrary::symbol(const std::string& name) const { return dlsym(handle_, name.c_str()); }

}  // namespace cukiln
