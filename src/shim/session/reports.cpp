#include "shim/session/reports.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>

#include "shim/session/journal.hpp"
#include "shim/session/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::session {
namespace {

std::string command_line() {
  constexpr std::size_t longest = 200;
  std::string line = read_file("/proc/self/cmdline");
  std::ranges::replace(line, '\0', ' ');
  line = trimmed(line);
  return line.size() > longest ? line.substr(0, longest) + "..." : line;
}

/// Takes a function, so that making the texts cannot throw into the program either.
void send(Topic topic, const std::function<std::vector<std::string>()>& make_texts) noexcept {
  try {
    const std::string program = command_line();
    std::vector<Entry> entries;
    for (std::string& text : make_texts()) entries.push_back({topic, program, std::move(text)});
    if (append(settings().journal, entries) || topic == Topic::counts) return;
    for (const Entry& entry : entries) std::fprintf(stderr, "cukiln: %s\n", entry.text.c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cukiln: a report was lost: %s\n", error.what());
  }
}

/// A program that ignores errors may repeat a mistake millions of times.
bool is_new(const std::string& text) {
  constexpr std::size_t most_texts = 1000;
  static const Immortal<std::mutex> mutex;
  static const Immortal<std::set<std::string>> known;
  const std::lock_guard lock(*mutex);
  return known->size() < most_texts && known->insert(text).second;
}

void send_once(Topic topic, const std::function<std::string()>& make_text) noexcept {
  try {
    const std::string text = make_text();
    if (!text.empty() && is_new(text)) send(topic, [&] { return std::vector{text}; });
  } catch (const std::bad_alloc&) {
    std::fputs("cukiln: a report was lost: out of memory\n", stderr);
  }
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

/// Empty if the refusal does the caller no harm.
std::string why_it_asks_for_tables(const void* caller) {
  Dl_info module{};
  const std::string path = dladdr(caller, &module) != 0 ? module.dli_fname : "the program";
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  if (starts_with_any(name, {"libnvrtc", "libnvJitLink", "libnvvm"})) return {};
  if (starts_with_any(name, {"libcublas", "libcudnn", "libcudss", "libcufft", "libcufile",
                             "libcupti", "libcurand", "libcusolver", "libcusparse", "libcutensor",
                             "libnccl", "libnpp", "libnvinfer", "libnvjpeg", "libnvshmem"})) {
    return formatted(
        "{} is one of NVIDIA's closed libraries, which work only with NVIDIA's driver.\n"
        "Leave out the code or the tests that call it.",
        name);
  }
  if (name.starts_with("libcudart")) {
    return formatted(
        "{} is NVIDIA's own runtime, which works only with NVIDIA's driver.\n"
        "Load it as libcudart.so.12 or libcudart.so.13, and not by its path.",
        path);
  }
  return formatted(
      "{} has NVIDIA's runtime linked statically, which works only with NVIDIA's driver.\n"
      "Link it with `nvcc -cudart shared`, or set CMake's CUDA_RUNTIME_LIBRARY to Shared, or build "
      "it anew under `cukiln exec`.",
      name);
}

}  // namespace

void report_fault(std::string_view description) noexcept {
  send(Topic::fault, [&] { return std::vector{std::string(description)}; });
}

void report_misuse(std::string_view message) noexcept {
  send_once(Topic::misuse, [&] { return std::string(message); });
}

void report_unsupported(std::string_view function) noexcept {
  send_once(Topic::unsupported,
            [&] { return formatted("{} is not supported on the CPU device", function); });
}

void report_closed_library(const void* caller) noexcept {
  send_once(Topic::obstacle, [&] { return why_it_asks_for_tables(caller); });
}

void report_missing_ptx(std::string_view targets) noexcept {
  send_once(Topic::obstacle, [&] {
    return formatted(
        "a module has machine code for {} but no PTX, which the CPU device runs.\n"
        "Build it anew under `cukiln exec`, or with `-gencode arch=compute_80,code=compute_80`"
        ", or drop `-real` from CMake's CUDA_ARCHITECTURES.",
        targets);
  });
}

void report_newer_ptx(std::string_view target) noexcept {
  send_once(Topic::obstacle, [&] {
    const bool is_hopper = target == "sm_90" || target == "sm_90a";
    return formatted(
        "a module's PTX is for {}, which the device {} cannot run.\n{}", target, settings().device,
        is_hopper ? "Add `--device cpu:sm_90`."
                  : "Compile for sm_89 or older, or for sm_90 and `--device cpu:sm_90`.");
  });
}

void report_refusal(std::string_view message) noexcept {
  send_once(Topic::obstacle, [&] { return std::string(message); });
}

void report_leak(std::string_view allocation) noexcept {
  send(Topic::leak, [&] { return std::vector{formatted("never freed: {}", allocation)}; });
}

void report_counts(std::span<const LineCounts> lines) noexcept {
  send(Topic::counts, [&] {
    std::vector<std::string> texts(lines.size());
    std::ranges::transform(lines, texts.begin(), as_entry_text);
    return texts;
  });
}

}  // namespace cukiln::session
