#include "argument.hpp"

#include <cukiln/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <random>
#include <utility>

#include "console.hpp"
#include "files.hpp"
#include "npy.hpp"

namespace cukiln::cli {
namespace {

constexpr std::string_view known_types = "i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64";

/// Takes the part before the first `separator` off `text`; all of it if there is none.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Uniform in [0, 1), with no more digits than `type` has, so that none rounds up to 1.
double random_fraction(std::uint64_t bits, const Type& type) {
  const int digits = type.kind == TypeKind::bfloat16 ? 8
                     : type.size == 2                ? 11
                     : type.size == 4                ? 24
                                                     : 53;
  return std::ldexp(static_cast<double>(bits >> (64 - digits)), -digits);
}

bool is_component_of(const Type& vector, const Type& given) {
  const bool are_integers = !is_floating(vector) && !is_floating(given);
  return vector.components > 1 && vector.size == given.size * vector.components &&
         (vector.kind == given.kind || are_integers);
}

}  // namespace

Argument::Argument(std::string text, std::size_t index) : text_(std::move(text)), index_(index) {
  std::string_view rest = text_;
  const std::string_view prefix = take_until(rest, ':');
  if (text_ == "null") {
    form_ = Form::null;
  } else if (prefix == text_) {
    if (literal_type(text_)) return;
    refuse(text_.starts_with("--") ? "options go before the --"
           : has_ending(text_, ".npy")
               ? "write in:" + text_
               : "it is no number, and a buffer begins in:, out: or inout:");
  } else if (prefix == "progress") {
    form_ = Form::progress;
    array_.element = type_of<char>;
    parse_shape(rest);
    if (array_.shape.size() != 1) refuse("a total is one number");
  } else if (const auto type = element_named(prefix)) {
    form_ = Form::value;
    array_.element = *type;
    parse_values(rest);
  } else if (prefix == "in" || prefix == "out" || prefix == "inout") {
    form_ = prefix == "in" ? Form::in : prefix == "out" ? Form::out : Form::inout;
    parse_buffer(rest);
  } else {
    refuse(fmt::format("'{}' is not in, out, inout or a type ({})", prefix, known_types));
  }
}

void Argument::parse_buffer(std::string_view text) {
  std::string_view content = text, shape = take_until(content, '=');
  const bool has_content = shape.size() != text.size();
  const bool has_shape = shape.find('x') != std::string_view::npos;
  const std::string_view name = take_until(shape, 'x');
  const auto type = element_named(name);

  const bool is_path = text.find_first_of("./") != std::string_view::npos;
  if (type ? !has_content && has_ending(text, ".npy")
           : is_path && (!has_content || has_ending(text, ".npy"))) {
    if (form_ == Form::out) refuse("out: takes a type and a count; --save writes it to a file");
    file_ = text;
    const auto check = [&](std::string_view head, std::optional<std::uint64_t> size) {
      check_npy_head(head, size, file_);
    };
    array_ = read_npy(read_data(file_, check), file_);
    return;
  }
  if (!type) refuse(fmt::format("'{}' is not a type ({}) or an .npy file", name, known_types));
  array_.element = *type;
  if (has_shape) parse_shape(shape);
  if (form_ == Form::out) {
    if (has_content) refuse("out: starts as zeros; inout: takes values");
    if (!has_shape) refuse(fmt::format("it needs a count, as in out:{}x1024", name));
    return;
  }
  if (!has_content) refuse("it needs values: =1,2,3, =iota, =random or =@FILE");
  parse_content(content);
}

void Argument::parse_shape(std::string_view text) {
  for (bool has_more = true; has_more;) {
    has_more = text.find('x') != std::string_view::npos;
    const std::string_view side = take_until(text, 'x');
    const char* const end = side.data() + side.size();
    const auto result =
        std::from_chars(side.data(), side.data() + side.size(), array_.shape.emplace_back());
    if (result.ec != std::errc() || result.ptr != end) {
      refuse(fmt::format("'{}' is not a count", side));
    }
  }
  if (!size_in_bytes(array_.shape, array_.element)) refuse("it is more than can be addressed");
}

void Argument::parse_content(std::string_view text) {
  const bool has_shape = !array_.shape.empty();
  if (text == "iota" || text == "random") {
    pattern_ = text == "iota" ? Pattern::iota : Pattern::random;
    if (has_shape) return;
    refuse(
        fmt::format("it needs a count, as in in:{}x1024={}", element_name(array_.element), text));
  }
  file_ = text.starts_with('@') ? text.substr(1) : "";
  if (file_.empty()) {
    parse_values(text);
    if (has_shape && array_.size() == 1) pattern_ = Pattern::repeat;
  } else {
    is_raw_file_ = true;
    array_.bytes = read_data(file_, [&](std::string_view head, std::optional<std::uint64_t> size) {
      if (is_npy(head)) {
        refuse(
            fmt::format("{0} is a NumPy file, whose header would be read as values: write {1}:{0}",
                        file_, form_ == Form::in ? "in" : "inout"));
      }
      if (size) check_size(*size);
    });
  }
  if (pattern_ == Pattern::none) check_size(array_.bytes.size());
  if (!has_shape) array_.shape = {array_.size()};
}

void Argument::check_size(std::uint64_t bytes) const {
  const std::size_t each = array_.element.size;
  if (bytes % each != 0) {
    throw InputError(fmt::format("{} has {} bytes, which is no whole number of {}", file_, bytes,
                                 element_name(array_.element)),
                     {.file = file_});
  }
  if (array_.shape.empty()) return;
  const std::size_t count = *size_in_bytes(array_.shape, array_.element) / each;
  if (count != bytes / each) {
    refuse(fmt::format("the count is {}, but {} values are given", count, bytes / each));
  }
}

void Argument::parse_values(std::string_view text) {
  for (bool has_more = true; has_more;) {
    has_more = text.find(',') != std::string_view::npos;
    const std::string_view literal = take_until(text, ',');
    if (!literal_type(literal)) refuse(fmt::format("'{}' is not a number", literal));
    const auto bits = encode(literal, array_.element);
    if (!bits) refuse(fmt::format("{} does not fit {}", literal, element_name(array_.element)));
    array_.append(*bits);
  }
}

void Argument::generate(std::size_t count) {
  const Type& type = array_.element;
  const std::string value = std::exchange(array_.bytes, {});
  array_.bytes.reserve(count * type.size);
  std::mt19937_64 random(index_);
  for (std::size_t i = 0; i < count; ++i) {
    if (pattern_ == Pattern::repeat) {
      array_.bytes += value;
    } else if (pattern_ == Pattern::iota) {
      array_.append(is_floating(type) ? float_bits(static_cast<double>(i), type) : i);
    } else {
      array_.append(is_floating(type) ? float_bits(random_fraction(random(), type), type)
                                      : random());
    }
  }
}

/// Also true for fp8 and 4-bit types: as with structs, the command line has no name for them.
static bool is_struct(const Type& type) {
  return type.kind == TypeKind::record || detail::is_narrow(type.kind);
}

void Argument::type_literal(const Signature& kernel) {
  const Parameter& parameter = kernel.parameters[index_];
  const Type spelled = *literal_type(text_);
  Type type = parameter.type;
  if (type.kind == TypeKind::unknown && std::has_single_bit(type.size) && type.size <= 8) {
    type.kind = is_floating(spelled) && type.size > 1 ? TypeKind::floating : TypeKind::integer;
    if (!is_floating(type) && type.size >= 4 && encode(text_, type) != 0) {
      notify(
          fmt::format("{} does not record the type of argument {}, so {} is passed as {}; for a "
                      "float, write f{}:{}",
                      kernel.name, index_ + 1, text_, element_name(type), 8 * type.size, text_));
    }
  }
  // For a pointer or a struct, pass the literal's own type, and let the launch report the mismatch.
  array_.element = is_number(type) ? type : spelled;
  const auto bits = encode(text_, array_.element);
  if (!bits) {
    throw ArgumentError(fmt::format("{}: argument {} is {}, which does not fit the parameter, {}",
                                    kernel.name, index_ + 1, text_, parameter.spelling));
  }
  array_.append(*bits);
}

// The command line cannot name bool, float4 or a struct, so buffers of their components match.
Type Argument::element_for(const Signature& kernel) const {
  const Type &given = array_.element, &wanted = kernel.parameters[index_].element;
  if (wanted.kind == TypeKind::boolean && given.size == 1) return wanted;
  // A byte buffer that is an output or comes from a raw file may stand for any vector type.
  const bool is_raw = given.size == 1 && (form_ == Form::out || is_raw_file_);
  const bool is_of_parts = is_component_of(wanted, given) || (wanted.components > 1 && is_raw);
  if (!is_of_parts && !is_struct(wanted)) return given;
  if (wanted.size != 0 && buffer_.size() % wanted.size != 0) {
    refuse(fmt::format("its {} bytes are no whole number of the {} bytes that {} points to",
                       buffer_.size(), wanted.size, kernel.parameters[index_].spelling));
  }
  return {};
}

void Argument::add_to(Arguments& arguments, const Device& device, const Signature& kernel) {
  if (form_ == Form::null) {
    arguments.add(nullptr);
  } else if (!is_buffer()) {
    if (form_ == Form::literal) type_literal(kernel);
    const Parameter& parameter = kernel.parameters[index_];
    if (const Type& wanted = parameter.type; form_ == Form::value && wanted.components > 1 &&
                                             !is_struct(wanted) &&
                                             !is_component_of(wanted, array_.element)) {
      refuse(fmt::format("the parameter of {} is {}, which is {} of {}", kernel.name,
                         parameter.spelling, wanted.components,
                         element_name({wanted.kind, wanted.size / wanted.components})));
    }
    const bool is_bytes = array_.size() > 1 || (form_ == Form::value && is_struct(parameter.type));
    arguments.add(RuntimeValue{is_bytes ? Type{.size = array_.bytes.size()} : array_.element,
                               array_.bytes.data()});
  } else {
    const std::size_t bytes = *size_in_bytes(array_.shape, array_.element);
    buffer_ =
        form_ == Form::out ? device.zeros<std::byte>(bytes) : device.allocate<std::byte>(bytes);
    if (pattern_ != Pattern::none) generate(bytes / array_.element.size);
    if (form_ != Form::out) buffer_.upload(std::as_bytes(std::span(array_.bytes)));
    std::string().swap(array_.bytes);
    arguments.add(RuntimeBuffer{element_for(kernel), buffer_});
  }
}

Array Argument::download() const {
  Array array{array_.element, array_.shape, std::string(buffer_.size(), '\0')};
  buffer_.download(std::as_writable_bytes(std::span(array.bytes)));
  return array;
}

void Argument::refuse(std::string_view reason) const {
  constexpr std::size_t shown = 60;
  throw ArgumentError(fmt::format("argument {}, '{}{}': {}", index_ + 1, text_.substr(0, shown),
                                  text_.size() > shown ? "…" : "", reason));
}

}  // namespace cukiln::cli
