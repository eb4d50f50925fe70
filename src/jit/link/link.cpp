#include "jit/link/link.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <unordered_map>

#include "driver/system.hpp"
#include "image/fatbin.hpp"
#include "jit/diagnostics.hpp"
#include "jit/link/tools.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "ptx/rewrite.hpp"
#include "ptx/table.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/profiler.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

using Output = LinkRequest::Output;

/// A driver loads no machine code from a later major version of CUDA than its own.
bool is_driver_too_old() {
  const int driver = driver::installed_version();
  return driver != 0 && driver / 1000 < toolkit().number / 1000;
}

/// Whether to link with the driver, because it is too old to load the toolkit's machine code.
bool is_for_old_driver(const LinkJob& job) {
  const auto suits_driver = [](const Member& member) {
    return !member.unit->is_opaque() && member.assembly.ptxas_flags.empty();
  };
  return is_driver_too_old() && job.assembly.ptxas_flags.empty() &&
         std::ranges::all_of(job.members, suits_driver) && has_gpu(job.target.capability());
}

Hash link_key(const LinkJob& job, Output output) {
  Hasher hasher;
  hasher.add("link", output, job.target.name(), job.assembly.hash(), job.lto, job.tool,
             job.device_runtime, driver::installed_version());
  // The toolkit is left out of the key for a driver-only link, which avoids searching for one.
  if (job.tool != LinkTool::driver || needs_device_runtime(job.members))
    hasher.add(toolkit().identity);
  if (job.tool == LinkTool::automatic && output == Output::cubin)
    hasher.add(is_for_old_driver(job));
  for (const Member& member : job.members)
    hasher.add(member.unit->identity, member.assembly.hash());
  return hasher.finish();
}

/// The form of a member that the linker gets.
LinkInput link_input(const Member& member, const LinkJob& job, bool can_lto) {
  const image::Unit& unit = *member.unit;
  const auto input = [&](InputKind kind, const std::string& bytes) {
    return LinkInput{kind, unit.name, bytes, member.assembly};
  };
  const bool has_cubin = !unit.cubin.empty() && !unit.is_cubin_finished;
  if (!unit.lto_ir.empty() && can_lto && (job.lto || (!has_cubin && unit.ptx.empty()))) {
    const bool is_packed = unit.lto_ir.starts_with(image::fatbin_magic);
    return input(is_packed ? InputKind::fatbin : InputKind::lto_ir, unit.lto_ir);
  }
  if (has_cubin) return input(InputKind::cubin, unit.cubin);
  if (!unit.ptx.empty()) return input(InputKind::ptx, unit.ptx);
  throw BuildError(
      unit.cubin.empty()
          ? formatted("{} holds only LTO IR, which needs nvJitLink for {}", unit.name,
                      job.target.name())
          : formatted("{} holds only finished machine code, which cannot be linked again: build it "
                      "with nvcc -dc, or -rdc=true",
                      unit.name),
      {.file = unit.name});
}

/// The target's architecture, with the suffix that any member needs.
image::Architecture link_architecture(const LinkJob& job) {
  auto architecture = image::Architecture::of(job.target);
  for (const Member& member : job.members) {
    const image::Unit& unit = *member.unit;
    const bool has_cubin = !unit.cubin.empty() && !unit.is_cubin_finished;
    if (has_cubin) architecture.take_suffix_of(unit.cubin_architecture);
    if (!has_cubin || job.lto) architecture.take_suffix_of(unit.ptx_architecture);
  }
  return architecture;
}

using Tool = std::function<Linked(const LinkRequest&)>;

/// Runs `tool` after applying `change` to the header of each PTX input.
Linked run_with_headers(LinkRequest request, const std::function<void(ptx::Header&)>& change,
                        const Tool& tool) {
  std::deque<std::string> texts;
  for (LinkInput& input : request.inputs) {
    if (input.kind != InputKind::ptx) continue;
    ptx::Header header = ptx::read_header(input.bytes, input.name);
    change(header);
    input.bytes = texts.emplace_back(ptx::with_header(input.bytes, header));
  }
  return tool(request);
}

/// Retries with each suffix that the target allows, since PTX may use architecture- or
/// family-specific instructions, such as `wgmma`, under a plain `.target`.
Linked run_specialising(LinkRequest request, const Target& target, int tool_version,
                        const Tool& tool) {
  std::vector<image::Architecture> choices = image::specialisations(target, tool_version);
  std::erase_if(choices, [&](image::Architecture choice) {
    return choice.specificity() < request.architecture.specificity();
  });
  const auto specialise = [&](ptx::Header& header) {
    const auto own = image::Architecture::parse(header.target);
    if (!own || own->variant != '\0') return;
    // Older PTX may give a name another meaning, so retarget only this architecture or family.
    const image::Architecture changed{own->capability, request.architecture.variant};
    if (!changed.ptx_runs_on(target.capability())) return;
    header.target = changed.machine_name();
    header.version = std::max(header.version, ptx::version_needed(header.target));
  };
  for (std::size_t tried = 0;; request.architecture = choices[tried++]) {
    try {
      return tried == 0 ? tool(request) : run_with_headers(request, specialise, tool);
    } catch (const BuildError& error) {
      if (tried == choices.size() || !contains(error.details().log, "not supported on .target"))
        throw;
    }
  }
}

/// If the tool rejects a newer minor PTX version, retries with `.version` lowered: minor versions
/// only add features, so the code may still be valid.
Linked run_tool(const LinkRequest& request, const Target& target, bool uses_nvjitlink) {
  const Tool specialising = [&](const LinkRequest& each) {
    return uses_nvjitlink
               ? run_specialising(each, target, toolkit().number, link_with_nvjitlink)
               : run_specialising(each, target, driver::installed_version(), link_with_driver);
  };
  try {
    return specialising(request);
  } catch (const BuildError& error) {
    const auto version_after = [&](std::string_view words, std::string_view end) {
      const std::string_view text = between(error.details().log, words, end);
      return 10 * leading_number(text) + leading_number(text.substr(text.find('.') + 1));
    };
    const int known = version_after("current version is '", "'");
    if (known == 0 || version_after("Unsupported .version ", ";") / 10 != known / 10) throw;
    const auto lower = [&](ptx::Header& header) {
      if (header.version / 10 == known / 10) header.version = std::min(header.version, known);
    };
    try {
      return run_with_headers(request, lower, specialising);
    } catch (const BuildError& second) {
      ErrorDetails details = second.details();
      details.log += error.details().log;
      throw BuildError(formatted("{}\n{}", second.what(), error.what()), details);
    }
  }
}

std::string read_device_runtime(const LinkJob& job) {
  if (!job.device_runtime.empty()) return std::string(job.device_runtime);
  if (!toolkit().device_runtime.empty()) return read_file(toolkit().device_runtime);
  throw DeviceError(toolkit().explain_missing("libcudadevrt.a, which child launches need,") +
                    " The wheels of CUDA 12.6 and earlier do not have it.");
}

Linked link_members(const LinkJob& job, Output output, bool uses_nvjitlink) {
  LinkRequest request{
      .architecture = link_architecture(job), .assembly = job.assembly, .output = output};
  for (const Member& member : job.members) {
    request.inputs.push_back(link_input(member, job, uses_nvjitlink));
  }
  if (job.members.size() == 1) request.assembly = job.members[0].assembly;
  log_message(LogLevel::debug, formatted("linking {} for {}", request.names(), job.target.name()));

  const ProfilerRange range("link", request.names());

  std::string device_runtime;
  const auto link_with_runtime = [&] {
    device_runtime = read_device_runtime(job);
    request.inputs.push_back({InputKind::archive, "libcudadevrt.a", device_runtime, {}});
    return run_tool(request, job.target, uses_nvjitlink);
  };
  Linked linked;
  try {
    const bool needs_runtime = output == Output::cubin && needs_device_runtime(job.members);
    linked = needs_runtime ? link_with_runtime() : run_tool(request, job.target, uses_nvjitlink);
  } catch (const BuildError& error) {
    // The imports of LTO IR are known only from a failed link, so retry with the device runtime.
    const std::string& log = error.details().log;
    const bool lacks_runtime = contains(log, "'__cudaCDP") || contains(log, "'cuda");
    if (!lacks_runtime || !device_runtime.empty()) throw;
    linked = link_with_runtime();
  }
  std::vector<std::string_view> names;
  std::ranges::transform(request.inputs, std::back_inserter(names),
                         [](const LinkInput& input) { return std::string_view(input.name); });
  linked.tool =
      formatted("{}: linked by {} for {}\n", joined(names), linked.tool, job.target.name());
  return linked;
}

/// Prefers nvJitLink. Uses the driver's linker if nvJitLink is missing, older than the GPU or the
/// PTX, or newer than the driver.
std::optional<Linked> link_by_any_tool(const LinkJob& job) {
  if (job.tool != LinkTool::automatic) {
    return link_members(job, Output::cubin, job.tool == LinkTool::nvjitlink);
  }
  const int capability = job.target.capability();
  if (is_for_old_driver(job)) {
    try {
      return link_members(job, Output::cubin, false);
    } catch (const BuildError& error) {
      // Code too new for this driver can still be linked with nvJitLink, to run elsewhere.
      const bool has_machine_code = std::ranges::any_of(
          job.members, [](const Member& member) { return !member.unit->cubin.empty(); });
      if (!has_machine_code && !blames_newer_cuda(error.details().log)) throw;
    }
  }
  if (nvjitlink_knows(link_architecture(job))) {
    try {
      return link_members(job, Output::cubin, true);
    } catch (const NeedsDriverLinker&) {
      if (!has_gpu(capability)) throw;
    } catch (const BuildError& error) {
      const bool is_driver_newer = driver::installed_version() > toolkit().number;
      if (!is_driver_newer || !blames_newer_cuda(error.details().log) || !has_gpu(capability))
        throw;
    }
  } else if (!has_gpu(capability)) {
    const auto has_ptx = [](const Member& member) { return !member.unit->ptx.empty(); };
    if (!toolkit().nvjitlink.empty() && std::ranges::all_of(job.members, has_ptx))
      return std::nullopt;
    return link_members(job, Output::cubin, true);  // It throws, and says what is missing.
  }
  return link_members(job, Output::cubin, false);
}

void record_log(const Linked& linked, image::Unit& unit) {
  unit.info_log += linked.tool;
  sort_log(linked.log, unit.info_log, unit.error_log);
}

}  // namespace

bool may_use_lto(LinkTool tool) { return tool != LinkTool::driver && !toolkit().nvjitlink.empty(); }

image::SharedUnit link(const LinkJob& job, CacheUse& cache) {
  image::SharedUnit result = cache.get(link_key(job, Output::cubin), [&] {
    Made made{{.name = job.members[0].unit->name}};
    std::optional<Linked> linked = link_by_any_tool(job);
    made.may_be_kept = linked.has_value();
    if (!linked) return made;
    image::set_cubin(made.unit, std::move(linked->bytes));
    record_log(*linked, made.unit);
    return made;
  });
  return result->cubin.empty() ? nullptr : result;
}

image::SharedUnit assemble(const LinkJob& job, CacheUse& cache) {
  if (!may_use_lto(job.tool) || !nvjitlink_assembles() || is_driver_too_old())
    return job.members[0].unit;
  return cache.get(link_key(job, Output::relocatable_cubin), [&] {
    Made made{*job.members[0].unit};
    if (!nvjitlink_knows(link_architecture(job))) return made;
    Linked linked = link_members(job, Output::relocatable_cubin, true);
    image::set_cubin(made.unit, std::move(linked.bytes));
    record_log(linked, made.unit);
    return made;
  });
}

image::SharedUnit link_to_ptx(const LinkJob& job, CacheUse& cache) {
  return cache.get(link_key(job, Output::ptx), [&] {
    Made made{{.name = job.members[0].unit->name, .is_whole_program = true}};
    Linked linked = link_members(job, Output::ptx, true);
    image::set_ptx(made.unit, std::move(linked.bytes));
    // The sources' own signatures say more than PTX does.
    std::unordered_map<std::string_view, const Signature*> known;
    for (const Member& member : job.members) {
      const image::Unit& unit = *member.unit;
      made.unit.instances.insert(made.unit.instances.end(), unit.instances.begin(),
                                 unit.instances.end());
      for (const Signature& kernel : unit.kernels) known[kernel.symbol] = &kernel;
    }
    for (Signature& kernel : made.unit.kernels) {
      if (const auto found = known.find(kernel.symbol); found != known.end())
        kernel = *found->second;
    }
    record_log(linked, made.unit);
    return made;
  });
}

}  // namespace cukiln::jit
