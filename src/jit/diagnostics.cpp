#include "jit/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "jit/preprocess/standard_headers.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

constexpr std::size_t max_reported = 10;

/// Takes a final `:12` or `(12)` off `place`.
int take_number(std::string_view& place) {
  const std::size_t start = place.find_last_of("(:");
  if (start == std::string_view::npos) return 0;
  const int number = leading_number(place.substr(start + 1));
  if (number != 0) place = place.substr(0, start);
  return number;
}

/// Reads `a.cu(3): error: …` and `a.cu:3:5: fatal error: …`.
std::optional<Diagnostic> parse_first_line(std::string_view line) {
  constexpr std::array severities{": error", ": catastrophic error", ": fatal error", ": warning"};
  if (line.starts_with(' ') || line.starts_with("ptxas")) return std::nullopt;
  std::size_t at = std::string_view::npos;
  for (const char* severity : severities) at = std::min(at, line.find(severity));
  if (at == std::string_view::npos) return std::nullopt;

  std::string_view place = line.substr(0, at);
  const std::string_view rest = line.substr(at + 2);
  Diagnostic diagnostic{.is_error = !rest.starts_with("warning"),
                        .is_fatal = rest.starts_with("catastrophic") || rest.starts_with("fatal"),
                        .message = std::string(trimmed(rest.substr(rest.find(':') + 1)))};
  const bool may_have_column = !place.ends_with(')');
  diagnostic.line = take_number(place);
  if (const int before = may_have_column ? take_number(place) : 0; before != 0) {
    diagnostic.column = std::exchange(diagnostic.line, before);
  }
  diagnostic.file = place;
  return diagnostic;
}

std::string with_demangled_names(std::string_view text) {
  std::string result;
  for (std::size_t at = text.find("'_Z"); at != std::string_view::npos; at = text.find("'_Z")) {
    const std::size_t end = std::min(text.find('\'', at + 1), text.size());
    result.append(text.substr(0, at + 1)).append(demangle(text.substr(at + 1, end - at - 1)));
    text.remove_prefix(end);
  }
  return result.append(text);
}

/// Adds `name` to ptxas's messages, which lack file names; puts the first location in `details`.
std::string assembler_messages(const std::string& name, std::string_view log, std::string_view ptx,
                               ErrorDetails& details) {
  std::vector<std::string> messages;
  int last_line = 0;
  std::string quote;
  for (const std::string_view entry : split(log, '\n')) {
    const bool is_noise = trimmed(entry).empty() || contains(entry, "info    :") ||
                          contains(entry, "assembly aborted") ||
                          entry.starts_with("ERROR NVJITLINK") ||
                          entry.starts_with("ERROR in nvvm") || contains(entry, "; warning");
    if (is_noise || messages.size() >= max_reported) continue;
    int line = entry.starts_with("ptxas") ? leading_number(between(entry, ", line ", ";")) : 0;
    const std::size_t colon = entry.find(" : ");
    const std::string message = with_demangled_names(
        trimmed(colon == std::string_view::npos ? entry : entry.substr(colon + 3)));
    if (line != last_line && !quote.empty()) messages.push_back(std::exchange(quote, {}));
    messages.push_back(line == 0 ? formatted("{}: error: {}", name, message)
                                 : formatted("{}:{}: error: {}", name, line, message));
    last_line = line;
    if (line != 0 && !line_of(ptx, line).empty())
      quote = formatted("  {}", trimmed(line_of(ptx, line)));
    if (line != 0 && details.line == 0) {
      details.line = line;
      details.source_line = line_of(ptx, line);
    }
  }
  if (!quote.empty()) messages.push_back(quote);
  return joined(messages, "\n");
}

/// Filters out warnings caused by cukiln's headers, such as macros that the toolkit also defines.
bool is_about_users_code(const Diagnostic& warning) {
  const auto holds_it = [&](const std::string& folder) { return warning.file.starts_with(folder); };
  const bool is_in_toolkit = std::ranges::any_of(toolkit().include_folders, holds_it);
  return !warning.file.starts_with("cukiln") && !contains(warning.message, prelude_header) &&
         !(is_in_toolkit && contains(warning.message, "redefinition of macro"));
}

}  // namespace

std::string Diagnostic::text() const {
  std::string place = file;
  if (line != 0) place += formatted(":{}", line);
  if (column != 0) place += formatted(":{}", column);
  return formatted("{}: {}: {}{}", place, is_error ? "error" : "warning", message, notes);
}

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  bool is_open = false;
  std::string_view previous;
  for (const std::string_view line : split(log, '\n')) {
    if (auto diagnostic = parse_first_line(line)) {
      diagnostics.push_back(std::move(*diagnostic));
      is_open = true;
    } else if (is_open && (line.starts_with(' ') || contains(line, ": note"))) {
      Diagnostic& open = diagnostics.back();
      open.notes.append("\n").append(line);
      // The source line is quoted with an indent of two, above a caret.
      if (trimmed(line) == "^" && open.source_line.empty() && previous.size() > 2) {
        open.source_line = previous.substr(2);
        open.column = std::max(static_cast<int>(line.size()) - 2, 1);
      }
    } else {
      is_open = false;
    }
    previous = line;
  }
  return diagnostics;
}

void sort_log(std::string_view log, std::string& info, std::string& warnings) {
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (is_about_users_code(diagnostic)) warnings += diagnostic.text() + '\n';
  }
  for (const std::string_view line : split(log, '\n')) {
    if (!line.starts_with("ptxas") && !line.starts_with("info") && !line.starts_with("warning"))
      continue;
    (contains(line, "warning") ? warnings : info).append(line) += '\n';
  }
}

std::vector<Diagnostic> source_errors(std::string_view log) {
  std::vector<Diagnostic> errors = parse_diagnostics(log);
  // A broken kernel also breaks the names and probes that refer to it.
  std::erase_if(errors,
                [](const Diagnostic& one) { return !one.is_error || one.file == "__nv_name_map"; });
  return errors;
}

BuildError compile_error(const std::vector<Diagnostic>& errors, const std::string& log) {
  std::vector<std::string> messages;
  for (const Diagnostic& error : errors) {
    if (messages.size() < max_reported) messages.push_back(error.text());
  }
  const Diagnostic& first = errors[0];
  return BuildError(joined(messages, "\n"),
                    {0, first.file, first.line, first.column, first.source_line, log});
}

BuildError compile_error(const std::string& name, const std::string& log, std::string_view ptx) {
  if (const auto errors = source_errors(log); !errors.empty()) return compile_error(errors, log);
  ErrorDetails in_ptx;
  return BuildError(
      contains(log, "ptxas")
          ? assembler_messages(name + " (as PTX)", log.substr(log.find("ptxas")), ptx, in_ptx)
          : formatted("{} does not compile: {}", name, trimmed(log)),
      {.file = name, .log = log});
}

constexpr std::string_view unreadable_lto_ir = ": parse ";

bool blames_newer_cuda(std::string_view log) {
  return contains(log, "Unsupported .version") || contains(log, "newer than toolkit") ||
         contains(log, unreadable_lto_ir);
}

BuildError link_error(const std::string& name, const std::string& log, std::string_view ptx,
                      std::string_view tool, int status) {
  ErrorDetails details{.status = status, .file = name, .log = log};
  std::string message = assembler_messages(name, log, ptx, details);
  if (message.empty())
    message = formatted("{}: error: {} refuses it, and gives no reason", name, tool);
  if (contains(log, unreadable_lto_ir)) {
    message += "\nThat LTO IR is truncated or damaged, or is of a newer CUDA";
  } else if (blames_newer_cuda(log)) {
    message += formatted(
        "\n{} was made by a newer CUDA than {} supports: update that, or build it "
        "again with an older toolkit",
        name, tool);
  }
  return BuildError(message, std::move(details));
}

}  // namespace cukiln::jit
