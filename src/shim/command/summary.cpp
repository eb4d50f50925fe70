#include "shim/command/summary.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "runtime/counts/source_texts.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::session {
namespace {

/// The entries of one topic that have the same text.
struct Finding {
  std::string text;
  std::vector<std::string> programs;
  std::size_t times = 0;
};

/// In the order of their first entries.
std::vector<Finding> findings_on(Topic topic, const std::vector<Entry>& entries) {
  std::vector<Finding> findings;
  std::map<std::string_view, std::size_t> places;
  for (const Entry& entry : entries) {
    if (entry.topic != topic) continue;
    const auto [place, is_new] = places.try_emplace(entry.text, findings.size());
    Finding& finding =
        is_new ? findings.emplace_back(Finding{entry.text}) : findings[place->second];
    ++finding.times;
    if (std::ranges::count(finding.programs, entry.program) == 0) {
      finding.programs.push_back(entry.program);
    }
  }
  return findings;
}

/// Adds the source line with whose `FILE:LINE` a fault's description begins, if it can be read.
std::string with_source(const std::string& description) {
  const std::size_t end = std::min(description.find(": "), description.find(" (inside "));
  const std::string_view place = std::string_view(description).substr(0, end);
  if (place.starts_with("input.ptx:")) {
    return formatted(
        "{}\n  it has no line information: build it under `cukiln exec`, or with "
        "-lineinfo",
        trimmed(description));
  }
  const std::size_t colon = place.rfind(':');
  if (colon == std::string_view::npos) return description;
  const LineCounts line{.file = std::string(place.substr(0, colon)),
                        .line = leading_number(place.substr(colon + 1))};
  const std::string source = runtime::SourceTexts().report_on({line}).lines.front().source;
  return source.empty() ? description
                        : formatted("{}\n  {} | {}", trimmed(description), line.line, source);
}

std::string message_for(Topic topic, const Finding& finding) {
  std::string place = formatted("in `{}`", finding.programs.front());
  if (finding.programs.size() > 1) {
    place += " and " + counted(finding.programs.size() - 1, "other program");
  }
  if (finding.times > finding.programs.size()) place += formatted(", {} times", finding.times);
  return formatted("{}:\n{}", place,
                   topic == Topic::fault ? with_source(finding.text) : finding.text);
}

std::string profile_of(const std::vector<Entry>& entries) {
  std::map<std::tuple<std::string, std::string, int>, std::size_t> places;
  std::vector<LineCounts> lines;
  for (const Entry& entry : entries) {
    if (entry.topic != Topic::counts) continue;
    const LineCounts line = counts_of(entry.text);
    const auto [place, is_new] =
        places.try_emplace({line.kernel, line.file, line.line}, lines.size());
    if (is_new) {
      lines.push_back(line);
    } else {
      lines[place->second].counts += line.counts;
    }
  }
  if (lines.empty()) return "there is no profile, since no kernel ran to its end";
  return "the profile:\n" + runtime::SourceTexts().report_on(std::move(lines)).to_text();
}

}  // namespace

std::vector<std::string> summary_of(const std::vector<Entry>& entries, const Settings& wanted) {
  constexpr std::size_t most_per_topic = 50;
  std::vector<std::string> messages;
  if (wanted.collect_counts) messages.push_back(profile_of(entries));
  for (const auto& [topic, noun] : {std::pair{Topic::leak, "leak"},
                                    {Topic::unsupported, "unsupported function"},
                                    {Topic::misuse, "refused call"},
                                    {Topic::obstacle, "obstacle"},
                                    {Topic::fault, "fault"}}) {
    const std::vector<Finding> findings = findings_on(topic, entries);
    const std::size_t shown = std::min(findings.size(), most_per_topic);
    for (std::size_t i = 0; i < shown; ++i) messages.push_back(message_for(topic, findings[i]));
    if (findings.size() > shown) {
      messages.push_back("and " + counted(findings.size() - shown, formatted("more {}", noun)));
    }
  }
  return messages;
}

}  // namespace cukiln::session
