#include "image/kind.hpp"

#include <elf.h>

#include <array>
#include <utility>

#include "image/archive.hpp"
#include "image/fatbin.hpp"
#include "image/storage.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cukiln {
namespace image {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view magic;
  std::string_view description;
};

constexpr std::string_view windows_object = "a Windows object file; build it on Linux, or as PTX";
constexpr std::string_view packed_file = "a compressed file; unpack it first";

constexpr std::array foreign_formats{
    ForeignFormat{"\x64\x86", windows_object},
    ForeignFormat{"\x64\xAA", windows_object},
    ForeignFormat{"\x4C\x01", windows_object},
    ForeignFormat{"\0\0\xFF\xFF"sv, windows_object},
    ForeignFormat{"MZ\x90", "a Windows program or DLL"},
    ForeignFormat{"MZx\0"sv, "a Windows program or DLL"},
    ForeignFormat{"\xCF\xFA\xED\xFE", "a macOS binary"},
    ForeignFormat{"!<thin>\n", "a thin archive; give its objects, or make it without ar's T flag"},
    ForeignFormat{"BC\xC0\xDE", "LLVM bitcode; compile it to PTX first"},
    ForeignFormat{"\x03\x02\x23\x07", "SPIR-V"},
    ForeignFormat{"__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle"},
    ForeignFormat{"\x1F\x8B", packed_file},
    ForeignFormat{"\x28\xB5\x2F\xFD", packed_file},
    ForeignFormat{"\xFD\x37zXZ", packed_file},
    ForeignFormat{"PK\x03\x04", "a zip file; unpack it first"},
    ForeignFormat{"\x93NUMPY", "a NumPy array"},
    ForeignFormat{"\x89PNG", "a picture"},
    ForeignFormat{"%PDF-", "a PDF document"},
    ForeignFormat{"{\\rtf", "rich text; save it as plain text"},
    ForeignFormat{"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
};

/// `text` from its first token on.
std::string_view after_comments(std::string_view text) {
  while (true) {
    text = trimmed(text);
    const std::string_view closer = text.starts_with("//")   ? "\n"
                                    : text.starts_with("/*") ? "*/"
                                                             : "";
    if (closer.empty()) return text;
    const std::size_t end = text.find(closer, 2);
    text = end == std::string_view::npos ? "" : text.substr(end + closer.size());
  }
}

/// The kind that the file extension implies, for content that has no magic number.
InputKind kind_by_extension(std::string_view name) {
  using enum InputKind;
  constexpr std::array<std::pair<std::string_view, InputKind>, 8> extensions{
      {{".ptx", ptx},
       {".cubin", cubin},
       {".fatbin", fatbin},
       {".o", object},
       {".obj", object},
       {".a", archive},
       {".ltoir", lto_ir},
       {".ckimage", InputKind::image}}};
  for (const auto& [extension, kind] : extensions) {
    if (has_ending(name, extension)) return kind;
  }
  return cuda;
}

InputError file_is(const std::string& name, std::string_view what) {
  return InputError(formatted("{} is {}", name, what), {.file = name});
}

InputError file_is_not(const std::string& name, std::string_view found, InputKind wanted) {
  return file_is(name, formatted("{}, not {}", found, to_string(wanted)));
}

/// The binary kind of `bytes`, or nothing if they may be text. Throws InputError on a mismatch.
std::optional<InputKind> checked_binary_kind(std::string_view bytes, const std::string& name,
                                             InputKind expected) {
  if (const auto kind = binary_kind(bytes)) {
    if (expected == InputKind::automatic || expected == *kind) return kind;
    throw file_is_not(name, to_string(*kind), expected);
  }
  if (const auto format = foreign_format(bytes)) throw file_is(name, *format);
  const InputKind promised = expected == InputKind::automatic ? kind_by_extension(name) : expected;
  if (promised != InputKind::cuda && promised != InputKind::ptx && !bytes.empty() &&
      !contains(bytes, ".version")) {
    throw file_is(name, formatted("not {}: it is truncated, damaged or of another kind",
                                  to_string(promised)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<InputKind> binary_kind(std::string_view bytes) {
  if (bytes.starts_with(ELFMAG)) {
    constexpr std::size_t machine = offsetof(Elf64_Ehdr, e_machine);
    const bool is_gpu = bytes.size() > machine && bytes.substr(machine, 2) == "\xBE\0"sv;
    return is_gpu ? InputKind::cubin : InputKind::object;
  }
  if (bytes.starts_with(fatbin_magic)) return InputKind::fatbin;
  if (bytes.starts_with(archive_magic)) return InputKind::archive;
  if (bytes.starts_with("\xED\x43\x4E\x7F")) return InputKind::lto_ir;
  if (bytes.starts_with(saved_image_magic)) return InputKind::image;
  return std::nullopt;
}

std::optional<std::string_view> foreign_format(std::string_view bytes) {
  for (const ForeignFormat& format : foreign_formats) {
    if (bytes.starts_with(format.magic)) return format.description;
  }
  return std::nullopt;
}

std::size_t check_head(std::string_view head, std::optional<std::uint64_t> size,
                       const std::string& name, InputKind expected) {
  const auto kind = checked_binary_kind(head, name, expected);
  if (kind == InputKind::image) check_image_head(head, size, name);
  if (kind) return max_file_size;
  decode_text(std::string(head), name);  // Throws for any other binary data.
  return max_text_size;
}

InputKind identify(std::string& content, const std::string& name, InputKind expected) {
  if (const auto kind = checked_binary_kind(content, name, expected)) return *kind;

  const InputKind promised = expected == InputKind::automatic ? kind_by_extension(name) : expected;
  const bool promises_text = promised == InputKind::cuda || promised == InputKind::ptx;
  content = decode_text(std::move(content), name);
  if (trimmed(content).empty()) throw file_is(name, "empty");

  const std::string_view code = after_comments(content);
  if (code.starts_with('<'))
    throw file_is_not(name, "HTML or XML, perhaps a failed download", promised);
  const bool is_ptx = code.starts_with('.');
  if (is_ptx && expected != InputKind::automatic && expected != InputKind::ptx) {
    throw file_is_not(name, "PTX", expected);
  }
  if (is_ptx) return InputKind::ptx;
  if (promised == InputKind::cuda || contains(code, "__global__")) {
    if (expected == InputKind::automatic || expected == InputKind::cuda) return InputKind::cuda;
  }
  throw file_is(name, formatted("not {}{}", to_string(promised),
                                promises_text ? ", which begins with .version" : ""));
}

}  // namespace image

std::string_view to_string(InputKind kind) {
  switch (kind) {
    case InputKind::cuda: return "CUDA C++";
    case InputKind::ptx: return "PTX";
    case InputKind::cubin: return "a cubin";
    case InputKind::fatbin: return "a fatbin";
    case InputKind::object: return "a host object";
    case InputKind::archive: return "an archive";
    case InputKind::lto_ir: return "LTO IR";
    case InputKind::image: return "a cukiln image";
    case InputKind::automatic: break;
  }
  return "of any kind";
}

}  // namespace cukiln
