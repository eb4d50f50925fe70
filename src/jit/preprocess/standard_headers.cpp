#include "jit/preprocess/standard_headers.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "jit/preprocess/embedded_headers.hpp"
#include "jit/preprocess/patched_headers.hpp"
#include "jit/preprocess/scanner.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "ptx/progress/code.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

constexpr std::string_view stand_in_folder = "cukiln/std/";

// The device-side headers of cub/cub.cuh. The rest is host code, which NVRTC refuses.
constexpr std::string_view cub_device_headers =
    "block/block_adjacent_difference block/block_discontinuity block/block_exchange "
    "block/block_histogram block/block_load block/block_merge_sort block/block_radix_rank "
    "block/block_radix_sort block/block_reduce block/block_scan block/block_store "
    "warp/warp_exchange warp/warp_load warp/warp_merge_sort warp/warp_reduce warp/warp_scan "
    "warp/warp_store thread/thread_load thread/thread_operators thread/thread_reduce "
    "thread/thread_store util_ptx util_type";

/// A block of PTX as the string of an asm statement.
std::string as_asm(std::string_view block) {
  const std::string escaped =
      replaced(replaced(replaced(block, "%", "%%"), "%%0", "%0"), "%%1", "%1");
  return '"' + replaced(escaped, "\n", "\\n") + '"';
}

std::string progress_header() {
  return formatted(R"(namespace cukiln {{
class Progress {{
 public:
  __device__ void advance(unsigned long long __steps = 1) const {{
    asm volatile({} :: "l"(__state), "l"(__steps));
  }}
  __device__ bool cancelled() const {{
    unsigned __flag;
    asm volatile({} : "=r"(__flag) : "l"(__state));
    return __flag != 0;
  }}

 private:
  unsigned long long __state;
}};
}}
)",
                   as_asm(ptx::progress::advance_code()), as_asm(ptx::progress::cancelled_code()));
}

/// Wraps each `#define` in `#ifndef`, since the source may have defined the macro already.
std::string with_guarded_macros(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view macro = macro_defined_by(line);
    result += macro.empty() ? formatted("{}\n", line)
                            : formatted("#ifndef {}\n{}\n#endif\n", macro, line);
  }
  return result;
}

/// The libcu++ header that implements the standard header `name`; empty if this toolkit has none.
std::string libcudacxx_header(std::string_view name) {
  // <algorithm> is whole, but not public, from CUDA 12.6 to 13.0.
  for (const std::string& path :
       {formatted("cuda/std/{}", name), formatted("cuda/std/__{}_", name)}) {
    if (toolkit().find_header(path)) return path;
  }
  return {};
}

bool libcudacxx_includes_beside() {
  const std::optional<std::string> path = toolkit().find_header("cuda/std/cstdint");
  return path && contains(read_file(*path), "#include \"detail/");
}

/// Wraps `text` so that __CUKILN_STD_IS_LIBCUDACXX imports all of `cuda::std` into `std` instead.
std::string or_all_of_libcudacxx(const std::string& base, std::string_view text) {
  if (base.empty()) return std::string(text);
  return formatted(R"(#ifdef __CUKILN_STD_IS_LIBCUDACXX
#include <{}>
namespace std {{ using namespace ::cuda::std; }}
#else
{}#endif
)",
                   base, text);
}

class StandIns {
 public:
  StandIns() {
    add_plain(prelude_header, with_guarded_macros(embedded_header(prelude_header)));
    add_plain(progress_header_name, progress_header());
    for (const char* name : {"cukiln/traits.h", "cukiln/export.h"})
      add_plain(name, embedded_header(name));
    add_c_library();
    add_libcudacxx();
    add_toolkit();
  }

  std::vector<Header> headers;
  std::map<std::string, std::string_view, std::less<>> declarers;
  std::set<std::string_view, std::less<>> heavy;

 private:
  /// One header's part of `std_names.txt`.
  struct Exports {
    std::string_view header;
    std::vector<std::string_view> words{};
  };

  void add_plain(std::string_view name, std::string_view text) {
    headers.push_back({std::string(name), formatted("#pragma once\n{}", text)});
  }

  /// An in-memory header shadows every file of its name, and before CUDA 12.6 libcu++ includes its
  /// own as "cstddef". There the bare name is omitted, and only rewritten user includes find ours.
  void add(std::string_view name, std::string_view text, bool is_read_once = true) {
    const std::string own_name = formatted("{}{}", stand_in_folder, name);
    headers.push_back({own_name, formatted("{}{}", is_read_once ? "#pragma once\n" : "", text)});
    const bool would_hide =
        includes_beside_ && !contains(name, ".") && name != "cfloat" && name != "cstdio" &&
        name != "cstring" &&
        toolkit().find_header(formatted("cuda/std/detail/libcxx/include/{}", name));
    if (!would_hide) headers.push_back({std::string(name), formatted("#include <{}>\n", own_name)});
  }

  void add_aliases(std::string_view names, std::string_view of) {
    for (const std::string_view name : split(names, ' ')) {
      add(name, formatted("#include <{}{}>\n", stand_in_folder, of));
    }
  }

  static std::string_view own_part(std::string_view name) {
    return embedded_header(formatted("std/{}{}", name, contains(name, ".") ? "" : ".hpp"));
  }

  void add_c_library() {
    for (const char* name : {"stdint.h", "float.h", "math.h"}) {
      add(name, with_guarded_macros(own_part(name)));
    }
    for (const char* name : {"assert.h", "cassert"}) add(name, own_part("assert.h"), false);
    for (const std::string_view name :
         split("limits.h climits stddef.h stdbool.h stdio.h stdlib.h string.h memory.h time.h "
               "sys/types.h version cerrno errno.h initializer_list",
               ' ')) {
      add(name, "");
    }
    std::string integers = "#include <cukiln/std/stdint.h>\nnamespace std {\nusing ::size_t;\n";
    for (const std::string_view line : split(own_part("stdint.h"), '\n')) {
      const std::string_view type = type_defined_by(line);
      if (type.empty()) continue;
      integers += formatted("using ::{};\n", type);
      declarers.emplace(type, "cstdint");
    }
    add("cstdint", integers + "}\n");
    add("inttypes.h", with_guarded_macros(own_part("inttypes.h")));
    add_aliases("cinttypes", "inttypes.h");
    add_aliases("cfloat", "float.h");
    add("cmath", or_all_of_libcudacxx(libcudacxx_header("cmath"), own_part("cmath")));
    for (const char* name : {"cstdio", "cstdlib", "cstring", "ctime", "iosfwd", "new"})
      add(name, own_part(name));
    add_aliases("istream ostream sstream string", "iosfwd");
  }

  void add_libcudacxx() {
    std::vector<Exports> all;
    for (const std::string_view line : split(embedded_header("std_names.txt"), '\n')) {
      if (line.empty() || line[0] == '#') continue;
      std::vector<std::string_view> words = split(trimmed(line), ' ');
      const bool starts_header = line[0] != ' ';
      if (starts_header) all.push_back({words[0]});
      all.back().words.insert(all.back().words.end(), words.begin() + (starts_header ? 1 : 0),
                              words.end());
    }
    for (const Exports& exports : all) {
      const std::string base = libcudacxx_header(exports.header);
      const bool has_fallback = exports.header == "algorithm" || exports.header == "cstddef";
      if (base.empty() && !has_fallback) continue;
      if (!base.empty() && exports.header != "cstddef" && exports.header != "limits")
        heavy.insert(exports.header);
      add(exports.header, or_all_of_libcudacxx(base, stand_in_text(exports, base)));
    }
  }

  std::string stand_in_text(const Exports& exports, const std::string& base) {
    std::string text = base.empty() ? "" : formatted("#include <{}>\n", base);
    std::string names = "#if 1\n";
    for (const std::string_view word : exports.words) {
      if (word.starts_with('<')) {
        text += formatted("#if __has_include(<{0}{1})\n#include <{0}{1}\n#endif\n", stand_in_folder,
                          word.substr(1));
      } else if (word.starts_with("c++")) {
        names += formatted("#endif\n#if __cplusplus >= 20{}00L\n", word.substr(3));
      } else {
        const std::string_view name = word.substr(0, word.find(':'));
        names += formatted("__CUKILN_EXPORT{}({})\n", name == word ? "" : "_NAMESPACE", name);
        // Several headers have `get` and `swap`, and each of those includes <utility>.
        declarers[std::string(name)] = name == "get" || name == "swap" ? "utility" : exports.header;
      }
    }
    return formatted("{}#include <cukiln/export.h>\n{}{}#endif\n", text, own_part(exports.header),
                     names);
  }

  void add_toolkit() {
    if (toolkit().find_header("cub/cub.cuh")) {
      std::string text;
      for (const std::string_view name : split(cub_device_headers, ' ')) {
        text += formatted("#include <cub/{}.cuh>\n", name);
      }
      add("cub/cub.cuh", text);
      heavy.insert("cub/cub.cuh");
    }
    if (const auto path = toolkit().find_header("thrust/complex.h")) {
      add("thrust/complex.h",
          replaced(own_part("thrust/complex.h"), "__CUKILN_ORIGINAL", '"' + *path + '"'));
    }
    // NVRTC has what these declare built in, and the real ones need parts that wheels may lack.
    for (const char* name : {"cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
                             "device_functions.h"}) {
      add(name, formatted("#ifndef CUDART_VERSION\n#define CUDART_VERSION {}\n#endif\n",
                          toolkit().number));
    }
    std::ranges::move(patched_headers(), std::back_inserter(headers));
  }

  bool includes_beside_ = libcudacxx_includes_beside();
};

const StandIns& stand_ins() {
  static const Immortal<StandIns> all;
  return *all;
}

}  // namespace

const std::vector<Header>& standard_headers() { return stand_ins().headers; }

const Header* find_standard_header(std::string_view name) {
  const auto found = std::ranges::find(standard_headers(), name, &Header::name);
  return found == standard_headers().end() ? nullptr : &*found;
}

std::optional<std::string> nvrtc_header_name(std::string_view name) {
  std::string own_name = formatted("{}{}", stand_in_folder, name);
  if (find_standard_header(own_name) != nullptr) return own_name;
  if (name == progress_header_name || toolkit().find_header(name)) return std::string(name);
  return std::nullopt;
}

bool is_heavy_stand_in(std::string_view name) { return stand_ins().heavy.contains(name); }

std::string_view stand_in_declaring(std::string_view name) {
  if (name == "numeric_limits") return "limits";
  if (name.starts_with("tuple_size") || name.starts_with("tuple_element")) return "utility";
  const auto found = stand_ins().declarers.find(name);
  return found == stand_ins().declarers.end() ? std::string_view() : found->second;
}

bool is_in_libcudacxx(std::string_view name) {
  return contains(embedded_header("std_names.txt"), formatted("\n{} ", name));
}

bool is_host_library_header(std::string_view name) {
  constexpr std::string_view c_headers =
      " alloca.h assert.h complex.h ctype.h dirent.h dlfcn.h endian.h errno.h fcntl.h fenv.h "
      "float.h"
      " fnmatch.h getopt.h glob.h grp.h immintrin.h inttypes.h libgen.h limits.h locale.h malloc.h"
      " math.h memory.h netdb.h omp.h poll.h pthread.h pwd.h regex.h sched.h semaphore.h setjmp.h"
      " signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h termios.h"
      " time.h unistd.h wchar.h wctype.h windows.h ";
  constexpr std::array folders{"arpa/", "net/", "netinet/", "sys/"};
  return name.find_first_of("./") == std::string_view::npos ||
         std::ranges::any_of(folders,
                             [&](const char* folder) { return name.starts_with(folder); }) ||
         contains(c_headers, formatted(" {} ", name));
}

}  // namespace cukiln::jit
