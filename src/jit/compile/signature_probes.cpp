#include "jit/compile/signature_probes.hpp"

#include <algorithm>
#include <charconv>

#include "image/names.hpp"
#include "image/parameters.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

// A layout packs two flags with the size and alignment of a parameter or its pointee. This code is
// appended to the user's, so it uses only names that their macros cannot clash with.
constexpr std::uint64_t layout_is_enum = 1, layout_is_pointee = 2;
constexpr std::string_view probe_support = R"(
#line 1 "cukiln_probe"
template <unsigned long long...> struct cukiln_list {};
template <unsigned long long _N> struct cukiln_bits { enum : unsigned long long { _B = _N }; };
template <class _T, class = void> struct cukiln_layout : cukiln_bits<0> {};
template <class _T> struct cukiln_layout<_T, decltype(void(sizeof(_T) + sizeof(_T[1])))>
    : cukiln_bits<(sizeof(_T) << 24 | alignof(_T) << 2 | __is_enum(_T))> {};
template <class _T> struct cukiln_of : cukiln_layout<_T> {};
template <class _T> struct cukiln_of<_T*> : cukiln_bits<(cukiln_layout<_T>::_B | 2)> {};
template <class _T> struct cukiln_of<_T* __restrict__> : cukiln_of<_T*> {};
template <class... _T>
__host__ __device__ cukiln_list<cukiln_of<_T>::_B...> cukiln_layouts(void (*)(_T...));
__host__ __device__ cukiln_list<> cukiln_layouts(...);
template <class... _T> __host__ __device__ void (*cukiln_type(void (*)(_T...)))(_T...);
__host__ __device__ int cukiln_type(...);
)";

/// The demangled template arguments of a probe: its index, the kernel's type and the layouts.
std::vector<std::string> probe_arguments(const std::string& lowered) {
  const std::string plain = demangle(lowered);
  const std::size_t open = plain.find('<'), close = plain.rfind('>');
  if (open == std::string::npos || close == std::string::npos || close < open) return {};
  return image::split_list(std::string_view(plain).substr(open + 1, close - open - 1));
}

void apply_layout(std::string_view text, Parameter& parameter) {
  std::uint64_t layout = 0;
  std::from_chars(text.data(), text.data() + text.size(), layout);
  const bool is_pointer = parameter.type.kind == TypeKind::pointer;
  if (is_pointer != ((layout & layout_is_pointee) != 0)) return;
  Type& type = is_pointer ? parameter.element : parameter.type;
  if (type.kind != TypeKind::record) return;
  type.size = layout >> 24;
  type.alignment = (layout & 0xFFFFFF) >> 2;
  if ((layout & layout_is_enum) != 0) type.kind = TypeKind::integer;
}

}  // namespace

std::string Probe::arguments(std::size_t index) const {
  // Deduction selects the kernel over a built-in function of the same name, such as `norm`.
  return formatted("<{0}, decltype(::cukiln_type({1})), decltype(::cukiln_layouts({1}))>", index,
                   address);
}

std::string Probes::support_code() const { return std::string(probe_support) + stand_ins; }

std::string address_expression(const std::string& name) {
  const image::Declaration declaration = image::split_declaration(name);
  if (!declaration.parameters) return "&" + declaration.name;
  return formatted("static_cast<void (*)({})>(&{})", joined(*declaration.parameters),
                   declaration.name);
}

Probes plan_probes(const std::vector<KernelDefinition>& kernels) {
  Probes probes;
  for (const KernelDefinition& kernel : kernels) {
    const std::string name = kernel.qualified_name();
    const auto is_overload = [&](const KernelDefinition& other) {
      return &other != &kernel && other.name == kernel.name && other.scope == kernel.scope &&
             !(other.is_extern_c && kernel.is_extern_c);
    };
    if (kernel.is_template || kernel.is_in_unnamed_namespace ||
        std::ranges::any_of(kernels, is_overload) ||
        std::ranges::count(probes.list, name, &Probe::name) != 0 ||
        (kernel.is_conditional && contains(kernel.name, "::"))) {
      continue;
    }
    probes.list.push_back({name, "&::" + name});
    if (!kernel.is_conditional) continue;
    // Qualified lookup follows a using-directive only if it finds nothing, so a real kernel wins.
    const std::string stand_in = formatted(
        "namespace cukiln_absent {{ __host__ __device__ void {}(); }} using namespace "
        "cukiln_absent;",
        kernel.name);
    probes.stand_ins += kernel.scope.empty()
                            ? stand_in + '\n'
                            : formatted("namespace {} {{ {} }}\n", kernel.scope, stand_in);
  }
  return probes;
}

std::size_t probe_index(const std::string& lowered) {
  return leading_number(between(demangle(lowered), "cukiln_probe<", ","));
}

void apply_probe(const std::string& lowered, Signature& kernel) {
  const std::vector<std::string> arguments = probe_arguments(lowered);
  if (arguments.size() != 3) return;
  const auto types = image::split_declaration(replaced(arguments[1], ") noexcept", ")")).parameters;
  const auto layouts = image::split_list(between(arguments[2], "<", ">"));
  if (!types || layouts.size() != kernel.parameters.size()) return;
  image::apply_cpp_types(kernel, *types);
  for (std::size_t i = 0; i < layouts.size(); ++i) apply_layout(layouts[i], kernel.parameters[i]);
}

}  // namespace cukiln::jit
