// Stands in for the linker in builds under `cukiln exec`: compilers find it through COMPILER_PATH.
// It runs the real one with the toolkit's shared CUDA runtime in place of the static one, whether
// nvcc, CMake or a makefile asked for that. The result also runs on a GPU, without the command.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "shim/hooks/layout.hpp"

namespace cukiln::hooks {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* static_runtime = "libcudart_static.a";

Words folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  Words folders;
  for (std::string entry; std::getline(list, entry, ':');) folders.push_back(entry);
  return folders;
}

/// What the compiler would have found, had the stand-ins not come first. Empty if there is none.
fs::path real_linker(const fs::path& name) {
  for (const char* variable : {"COMPILER_PATH", "PATH"}) {
    for (const std::string& place : folders_in(variable)) {
      const fs::path candidate = place / name;
      if (place.find(folder) == std::string::npos && access(candidate.c_str(), X_OK) == 0) {
        return candidate;
      }
    }
  }
  return {};
}

/// Appends `word`, or the words of the response file that it names, as GNU tools read them.
void expand(const std::string& word, Words& words) {
  std::ifstream file;
  if (word.starts_with('@')) file.open(word.substr(1));
  if (!file.is_open()) return words.push_back(word);
  for (char c = 0; file >> c;) {
    std::string& next = words.emplace_back();
    for (char quote = 0; file && (quote != 0 || std::isspace(c & 0xFF) == 0); file.get(c)) {
      if (quote != 0 ? c == quote : c == '"' || c == '\'') {
        quote = quote != 0 ? '\0' : c;
      } else if (c != '\\' || file.get(c)) {
        next += c;
      }
    }
  }
}

/// The argument that names a response file with `words`, which outlives an exec and no more.
std::string as_response_file(const Words& words) {
  const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("arguments", 0));
  std::ofstream file(path);
  for (const std::string& word : words) file << std::quoted(word) << '\n';
  return '@' + path;
}

/// Where the linker will find the static runtime, if `word` asks for it.
Words places_of_runtime(const std::string& word, const Words& words) {
  if (word.ends_with(std::string("/") + static_runtime)) return {fs::path(word).parent_path()};
  if (word != "-lcudart_static" && word != std::string("-l:") + static_runtime) return {};
  Words places;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i].starts_with("-L"))
      places.push_back(words[i] == "-L" ? words[i + 1] : words[i].substr(2));
  }
  return places;
}

/// The shared runtime of the toolkit whose static one `word` asks for, or else empty.
fs::path shared_runtime_for(const std::string& word, const Words& words) {
  for (const std::string& place : places_of_runtime(word, words)) {
    if (access((fs::path(place) / static_runtime).c_str(), R_OK) != 0) continue;
    // NVIDIA's wheels have no libcudart.so.
    for (const char* name : {"libcudart.so", "libcudart.so.13", "libcudart.so.12"}) {
      const fs::path shared = fs::absolute(place) / name;
      if (access(shared.c_str(), R_OK) == 0) return shared;
    }
    break;
  }
  return {};
}

/// Returns whether it changed `words`.
bool use_shared_runtime(Words& words) {
  const auto has = [&](const char* option) { return std::ranges::count(words, option) != 0; };
  if (has("-static") || has("-r")) return false;
  Words changed;
  for (const std::string& word : words) {
    const fs::path shared = shared_runtime_for(word, words);
    if (shared.empty()) {
      changed.push_back(word);
    } else {
      changed.insert(changed.end(), {"--push-state", "-Bdynamic", shared, "--pop-state", "-rpath",
                                     shared.parent_path()});
    }
  }
  words.swap(changed);
  return words != changed;
}

int run_linker(int count, char** arguments) {
  const fs::path name = fs::path(arguments[0]).filename();
  std::string linker = real_linker(name);
  Words words;
  for (int i = 1; i < count; ++i) expand(arguments[i], words);
  arguments[0] = linker.data();
  if (use_shared_runtime(words)) {
    execl(linker.c_str(), linker.c_str(), as_response_file(words).c_str(), nullptr);
  } else {
    execv(linker.c_str(), arguments);
  }
  std::perror(("cukiln: cannot run " + name.string()).c_str());
  return 127;
}

}  // namespace
}  // namespace cukiln::hooks

int main(int count, char** arguments) { return cukiln::hooks::run_linker(count, arguments); }
