#include "jit/compile/nvrtc.hpp"

#include <cukiln/error.hpp>

#include <algorithm>
#include <memory>
#include <optional>

#include "jit/compile/precompiled.hpp"
#include "jit/preprocess/source_tree.hpp"
#include "jit/preprocess/standard_headers.hpp"
#include "jit/toolkit/libraries.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

struct DestroyProgram {
  void operator()(NvrtcProgram program) const { nvrtc().destroy(&program); }
};

std::unique_ptr<NvrtcProgramState, DestroyProgram> create_program(const NvrtcJob& job,
                                                                  const std::string& source) {
  std::vector<const char*> names, texts;
  const auto offer = [&](const Header& header) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  };
  std::ranges::for_each(job.headers, offer);
  for (const Header& header : standard_headers()) {
    if (std::ranges::count(job.headers, header.name, &Header::name) == 0) offer(header);
  }
  // NVRTC puts the program's name into symbols, and looks for headers in its folder.
  std::string name = job.name.substr(job.name.rfind('/') + 1);
  std::ranges::replace_if(name, [](char c) { return c < 0 || !is_word_character(c); }, '_');
  name = formatted("{}{}.cu", alias_folder, name);

  NvrtcProgram program = nullptr;
  const ToolStatus status =
      nvrtc().create(&program, source.c_str(), name.c_str(), static_cast<int>(names.size()),
                     texts.data(), names.data());
  if (status != 0) {
    throw BuildError(formatted("{}: NVRTC refuses the program with status {}", job.name, status),
                     {.file = job.name});
  }
  return std::unique_ptr<NvrtcProgramState, DestroyProgram>(program);
}

std::vector<std::string> all_flags(const NvrtcJob& job) {
  std::vector<std::string> flags = job.flags;
  for (const std::string& folder : toolkit().include_folders) flags.push_back("-I" + folder);
  flags.emplace_back("-device-int128");
  // NVRTC's cache duplicates ours, and initialises the driver, which is then unusable after fork.
  if (toolkit().number >= 12090) flags.emplace_back("-no-cache");
  return flags;
}

}  // namespace

NvrtcResult run_nvrtc(const NvrtcJob& job) {
  const Nvrtc& api = nvrtc();
  std::vector<std::string> flags = all_flags(job);
  std::optional<PrecompiledHeader> precompiled;
  std::string source = job.precompilable;
  if (!job.precompilable.empty() && api.pch_status != nullptr) {
    // Diagnostic 20283 (no second precompiled header after a #line) is harmless: none is wanted.
    flags.insert(flags.end(), {"--pch-messages=false", "-diag-suppress=20283"});
    precompiled.emplace(Hasher().add(job.precompilable, flags).finish());
    std::ranges::copy(precompiled->flags(), std::back_inserter(flags));
    source += "#pragma nv_hdrstop\n";
  }
  source += job.source;

  const auto owner = create_program(job, source);
  NvrtcProgram program = owner.get();
  for (const std::string& expression : job.name_expressions)
    api.add_name(program, expression.c_str());
  const ToolStatus status =
      api.compile(program, static_cast<int>(flags.size()), c_strings(flags).data());

  NvrtcResult result{.succeeded = status == 0,
                     .log = fetch_text(program, api.log_size, api.log),
                     .ptx = fetch_text(program, api.ptx_size, api.ptx)};
  if (precompiled && api.pch_status(program) == 0) precompiled->keep();
  result.read_precompiled =
      precompiled && precompiled->is_read() && !contains(result.log, "precompiled header");
  if (!result.succeeded) {
    if (result.log.empty()) result.log = formatted("NVRTC failed with status {}", status);
    return result;
  }
  result.cubin = fetch(program, api.cubin_size, api.cubin);
  result.lto_ir = fetch(program, api.lto_ir_size, api.lto_ir);
  for (const std::string& expression : job.name_expressions) {
    const char* lowered = nullptr;
    api.lowered_name(program, expression.c_str(), &lowered);
    result.lowered_names.emplace_back(lowered != nullptr ? lowered : "");
  }
  return result;
}

}  // namespace cukiln::jit
