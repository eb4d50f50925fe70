#include "ptx/cases.hpp"

#include <algorithm>

#include "ptx/helpers.hpp"
#include "support/files.hpp"

namespace cukiln::ptx::test {
namespace {

Case read_case(const std::string& paragraph) {
  const std::size_t end = paragraph.find('\n');
  Case result{.comment = paragraph.substr(3, end - 3), .text = paragraph.substr(end + 1) + '\n'};
  std::string& text = result.text;
  if (text.starts_with(' ')) {
    text = ".entry k() {\n.reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .f32 f;\n" +
           text + "}\n";
  }
  if (text.find(".version") == std::string::npos) text = module_text(text);

  if (const std::size_t mark = text.find('`'); mark != std::string::npos) {
    const std::string_view before(text.data(), mark);
    result.line = static_cast<int>(std::ranges::count(before, '\n')) + 1;
    result.column = static_cast<int>(mark - before.rfind('\n'));
    text.erase(mark, 1);
  }
  return result;
}

std::vector<Case> read_cases(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<Case> cases;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find("\n\n", start), text.size());
    cases.push_back(read_case(text.substr(start, end - start)));
    start = end + 2;
  }
  return cases;
}

}  // namespace

std::vector<Case> accepted_cases() { return read_cases("ptx/accepted.txt"); }
std::vector<Case> refused_cases() { return read_cases("ptx/refused.txt"); }

std::vector<Case> sample_modules() {
  std::vector<Case> samples;
  for (const char* folder : {"ptx/seeds", "cpu/golden/compiled"}) {
    for (const std::string& name : list_folder(folder)) {
      const std::string path = path_within(folder, name);
      if (name.ends_with(".ptx")) samples.push_back({path, read_file(path)});
    }
  }
  return samples;
}

}  // namespace cukiln::ptx::test
