#include "shim/hooks/static_tls.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

namespace cukiln::hooks {
namespace {

/// What glibc has to spare without being asked.
constexpr std::size_t spare_bytes = 1024;

/// Null once it is too late to start again.
char** program_arguments = nullptr;
std::size_t needed_bytes = 0;

[[gnu::constructor]] void keep_arguments(int, char** arguments) { program_arguments = arguments; }

std::size_t static_tls_of(const link_map& library) {
  bool is_static = false;
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    is_static |= entry->d_tag == DT_FLAGS && (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  if (!is_static || library.l_addr == 0) return 0;
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(library.l_addr);
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(library.l_addr + header.e_phoff);
  for (const Elf64_Phdr& segment : std::span(segments, header.e_phnum)) {
    if (segment.p_type == PT_TLS) return segment.p_memsz + segment.p_align;
  }
  return 0;
}

}  // namespace

void make_room_for_tls(const link_map& object) {
  const bool is_library = object.l_name[0] != '\0' && object.l_ld != nullptr;
  if (program_arguments == nullptr || !is_library) return;
  needed_bytes += static_tls_of(object);
  if (needed_bytes <= spare_bytes) return;

  constexpr std::string_view tunable = "glibc.rtld.optional_static_tls=";
  const char* others = std::getenv("GLIBC_TUNABLES");
  const std::string_view list = others != nullptr ? others : "";
  const std::size_t last = list.rfind(tunable);
  if (last != list.npos && std::strtoul(&list[last + tunable.size()], nullptr, 0) >= needed_bytes)
    return;
  char* tunables = nullptr;
  if (asprintf(&tunables, "%s%s%.*s%zu", list.empty() ? "" : others, list.empty() ? "" : ":",
               static_cast<int>(tunable.size()), tunable.data(), needed_bytes + spare_bytes) < 0) {
    return;
  }
  setenv("GLIBC_TUNABLES", tunables, 1);
  execv("/proc/self/exe", program_arguments);
}

void note_program_loaded() { program_arguments = nullptr; }

}  // namespace cukiln::hooks
