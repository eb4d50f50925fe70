#include "runtime/counts/source_texts.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "jit/input.hpp"
#include "support/files.hpp"
#include "support/handle.hpp"
#include "support/text.hpp"

namespace cukiln::runtime {
namespace {

/// A sector or a wavefront that could have been avoided weighs as much as an instruction.
std::uint64_t weight_of(const LineCounts& line) {
  const Counts& counts = line.counts;
  return counts.instructions + counts.sectors - counts.ideal_sectors + counts.bank_conflicts;
}

}  // namespace

void SourceTexts::remember(const std::vector<Input>& inputs) {
  const std::lock_guard lock(mutex_);
  for (const Input& input : inputs) {
    if (const auto& content = state_of(input).content) {
      texts_[input.name()] = content;
    } else {
      texts_.erase(input.name());
    }
  }
}

CountReport SourceTexts::report_on(std::vector<LineCounts> lines) const {
  std::map<std::string, std::string> files;
  for (LineCounts& line : lines) {
    if (!line.source.empty()) continue;
    const auto [file, is_new] = files.try_emplace(line.file);
    if (is_new) file->second = text_of(line.file);
    line.source = trimmed(line_of(file->second, line.line));
  }
  std::ranges::stable_sort(lines, std::greater(), weight_of);
  return {std::move(lines)};
}

std::string SourceTexts::text_of(const std::string& file) const {
  const std::lock_guard lock(mutex_);
  try {
    if (const auto kept = texts_.find(file); kept != texts_.end()) {
      return decode_text(*kept->second, file);
    }
    // PTX may name any path, and reading a pipe could wait for ever.
    const std::optional<FileStatus> status = file_status(file);
    if (!status || status->kind != FileStatus::Kind::regular) return {};
    return decode_text(read_file(file, max_text_size), file);
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace cukiln::runtime
