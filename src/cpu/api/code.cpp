#include "cpu/api/code.hpp"

#include <cukiln/error.hpp>

#include <cstring>

#include "cpu/api/entries.hpp"
#include "cpu/process.hpp"
#include "image/elf.hpp"
#include "image/embedded_ptx.hpp"
#include "image/kind.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::cpu {
namespace {

/// How nvcc's host code holds device code, as fatbinary_section.h declares it.
struct FatbinWrapper {
  static constexpr std::string_view magic = "\xB1\x43\x62\x46";
  static constexpr int linked_version = 2;

  int magic_number;
  int version;
  const char* fatbin;
  const char* const* prelinked;  ///< The inputs of the link, up to a null. Only they have PTX.
};

[[noreturn]] void refuse_machine_code(const image::Contained& contained) {
  std::vector<std::string> targets;
  targets.reserve(contained.pieces.size());
  for (const image::Piece& piece : contained.pieces) targets.push_back(piece.target_name());
  process().report_missing_ptx(joined(targets, ", "));
  throw BuildError(contained.name + ": the CPU device runs PTX, and cannot run machine code",
                   {.status = static_cast<int>(CUDA_ERROR_NO_BINARY_FOR_GPU)});
}

std::vector<Source> linked_sources(const char* next) {
  std::vector<Source> sources;
  while (*next != '\0') {
    Source& source = sources.emplace_back(Source{next});
    next += source.name.size() + 1;
    source.text = next;
    next += source.text.size() + 1;
  }
  return sources;
}

std::vector<Source> wrapped_sources(const void* image, const Profile& profile) {
  FatbinWrapper wrapper{};
  std::memcpy(&wrapper, image, offsetof(FatbinWrapper, prelinked));
  require(wrapper.fatbin != nullptr, CUDA_ERROR_INVALID_IMAGE);
  if (wrapper.version != FatbinWrapper::linked_version) return sources_at(wrapper.fatbin, profile);
  std::memcpy(&wrapper, image, sizeof wrapper);
  std::vector<Source> sources;
  for (const char* const* next = wrapper.prelinked; next && *next; ++next) {
    std::ranges::move(sources_at(*next, profile), std::back_inserter(sources));
  }
  return sources;
}

}  // namespace

Logs::Logs(unsigned count, const CUjit_option* keys, void** values) {
  require(count == 0 || (keys != nullptr && values != nullptr));
  const auto value_of = [&](CUjit_option key) {
    const CUjit_option* found = std::find(keys, keys + count, key);
    return found == keys + count ? nullptr : values[found - keys];
  };
  errors_ = static_cast<char*>(value_of(CU_JIT_ERROR_LOG_BUFFER));
  capacity_ = reinterpret_cast<std::size_t>(value_of(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));
  if (errors_ && capacity_ > 0) *errors_ = '\0';
  auto* notes = static_cast<char*>(value_of(CU_JIT_INFO_LOG_BUFFER));
  if (notes && value_of(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES)) *notes = '\0';
}

void Logs::refuse(CUresult status, std::string_view message) const {
  if (errors_ && capacity_ > 0) errors_[message.copy(errors_, capacity_ - 1)] = '\0';
  if (status != CUDA_ERROR_NO_BINARY_FOR_GPU) process().report_refusal(message);
  throw Refusal{status};
}

void Logs::reporting(const std::function<void()>& work) const {
  try {
    work();
  } catch (const BuildError& error) {
    const auto status = static_cast<CUresult>(error.details().status);
    refuse(status == CUDA_SUCCESS ? CUDA_ERROR_INVALID_PTX : status, error.what());
  } catch (const InputError& error) {
    refuse(CUDA_ERROR_INVALID_IMAGE, error.what());
  }
}

std::vector<Source> sources_in(InputKind kind, std::string_view bytes, const std::string& name,
                               const Profile& profile) {
  if (kind == InputKind::ptx) return {{name, std::string(bytes.substr(0, bytes.find('\0')))}};
  std::vector<Source> sources;
  for (const image::Contained& contained : image::read_container(kind, bytes, name)) {
    std::vector<std::string> texts = image::best_ptx(contained, Target(profile.id));
    if (texts.empty()) refuse_machine_code(contained);
    for (std::string& text : texts) {
      if (!image::is_device_runtime(text)) sources.push_back({contained.name, std::move(text)});
    }
  }
  return sources;
}

std::vector<Source> sources_at(const void* image, const Profile& profile) {
  require(image != nullptr);
  const char* code = static_cast<const char*>(image);
  const auto begins_with = [&](std::string_view magic) {
    return std::strncmp(code, magic.data(), magic.size()) == 0;
  };
  const auto read = [&](InputKind kind, std::string_view bytes) {
    return sources_in(kind, bytes, "input.ptx", profile);
  };
  if (begins_with(FatbinWrapper::magic)) return wrapped_sources(image, profile);
  if (begins_with(linked_magic)) {
    return linked_sources(code + linked_magic.size() + sizeof(CUlinkState));
  }
  if (begins_with(image::fatbin_magic)) return read(InputKind::fatbin, image::fatbin_at(code));
  if (begins_with(ELFMAG "\2\1\1")) return read(InputKind::cubin, image::cubin_at(code));
  return read(begins_with(ELFMAG) ? InputKind::cubin : InputKind::ptx, code);
}

std::string read_input(const char* path) {
  require(path != nullptr);
  require(is_file(path), CUDA_ERROR_FILE_NOT_FOUND);
  return read_file(path);
}

std::vector<Source> sources_of_file(const char* path, const Profile& profile) {
  const std::string bytes = read_input(path);
  return sources_in(image::binary_kind(bytes).value_or(InputKind::ptx), bytes, path, profile);
}

std::shared_ptr<const Linked> link_sources(const std::vector<Source>& sources) {
  std::vector<ptx::Module> units;
  units.reserve(sources.size());
  for (const auto& [name, text] : sources) units.push_back(read_unit(text, name));
  return std::make_shared<Linked>(std::move(units));
}

}  // namespace cukiln::cpu
