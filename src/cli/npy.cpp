#include "npy.hpp"

#include <cukiln/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace cukiln::cli {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// The header: a Python dictionary of `descr`, `fortran_order` and `shape`.
class NpyHeader {
 public:
  NpyHeader(std::string_view text, const std::string& file) : rest_(text), file_(file) {
    expect('{');
    unsigned seen = 0;
    while (!take('}')) {
      const std::string_view key = quoted();
      expect(':');
      if (key == "descr") {
        if (take('[')) refuse("it holds records: save each field as an array of its own");
        description = quoted();
        seen |= 1;
      } else if (key == "fortran_order") {
        is_fortran = take("True");
        if (!is_fortran && !take("False")) damaged();
        seen |= 2;
      } else if (key == "shape") {
        read_shape();
        seen |= 4;
      } else {
        damaged();
      }
      take(',');
    }
    if (seen != 7) damaged();
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError(fmt::format("cannot use {}: {}", file_, reason), {.file = file_});
  }

  std::string_view description;
  bool is_fortran = false;
  std::vector<std::size_t> shape;

 private:
  [[noreturn]] void damaged() const { refuse("its header is damaged"); }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  bool take(char sign) { return take(std::string_view(&sign, 1)); }
  void expect(char sign) {
    if (!take(sign)) damaged();
  }

  std::string_view quoted() {
    const char quote = take('\'') ? '\'' : (expect('"'), '"');
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) damaged();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_shape() {
    constexpr std::size_t most_dimensions = 64;
    shape.clear();
    for (expect('('); !take(')'); take(',')) {
      std::size_t side = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), side);
      if (error != std::errc() || shape.size() == most_dimensions) damaged();
      rest_.remove_prefix(end - rest_.data());
      take('L');  // As Python 2 wrote it.
      shape.push_back(side);
    }
  }

  std::string_view rest_;
  const std::string& file_;
};

std::optional<Type> npy_element(std::string_view code) {
  if (code == "b1") return type_of<std::uint8_t>;
  if (code == "c8") return type_of<float>;
  if (code == "c16") return type_of<double>;
  if (code.size() != 2 || code[1] < '1' || code[1] > '8') return std::nullopt;
  return element_named(fmt::format("{}{}", code[0], 8 * (code[1] - '0')));
}

/// Reorders `data` from Fortran (column-major) order to C (row-major) order.
std::string in_c_order(std::string_view data, const std::vector<std::size_t>& shape,
                       std::size_t each) {
  std::vector<std::size_t> strides(shape.size(), each), index(shape.size());
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  }
  std::string result(data.size(), '\0');
  for (std::size_t to = 0, from = 0; to < data.size(); to += each) {
    std::memcpy(&result[to], &data[from], each);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return result;
}

/// Removes the preamble and the header from `bytes`, and returns the header. Returns nothing if the
/// header extends past `bytes` but may still fit in a file of `size` bytes.
std::optional<std::string_view> take_npy_header(std::string_view& bytes,
                                                std::optional<std::uint64_t> size,
                                                const std::string& file) {
  const auto refuse = [&](std::string_view reason) {
    return InputError(fmt::format("{} {}", file, reason), {.file = file});
  };
  if (bytes.empty()) throw refuse("is empty");
  if (bytes.starts_with("PK\3\4")) throw refuse("is an .npz archive: unzip it, and name one array");
  if (!is_npy(bytes)) {
    throw refuse(fmt::format("is not a NumPy file. For raw bytes, write in:TYPE=@{}", file));
  }
  if (bytes.size() < 12) throw refuse("is truncated");
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) {
    throw refuse(fmt::format("has version {} of NumPy's format; 1 to 3 are known", version));
  }
  std::uint32_t length = 0;
  const std::size_t start = version == 1 ? 10 : 12;
  std::memcpy(&length, &bytes[8], start - 8);
  if (size && length > *size - start) throw refuse("is truncated within its header");
  if (length > bytes.size() - start) return std::nullopt;
  const std::string_view header = bytes.substr(start, length);
  bytes.remove_prefix(start + length);
  return header;
}

/// The array's type and shape, checked against the file's `data_size` bytes if that is known.
Array described_by(const NpyHeader& header, std::optional<std::uint64_t> data_size) {
  std::string_view code = header.description;
  if (code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  const auto element = npy_element(code);
  if (!element) {
    header.refuse(
        fmt::format("its dtype is '{}', and a buffer holds integers and floats of up to "
                    "64 bits",
                    header.description));
  }

  Array array{*element, header.shape};
  if (code[0] == 'c') array.shape.push_back(2);
  const auto size = size_in_bytes(array.shape, *element);
  if (!size) header.refuse("its header is damaged: the shape is too large");
  if (data_size && *size != *data_size) {
    header.refuse(fmt::format("it is {}: its shape needs {} bytes of data, and it has {}",
                              *size > *data_size ? "truncated" : "more than one array", *size,
                              *data_size));
  }
  return array;
}

}  // namespace

bool is_npy(std::string_view head) { return head.starts_with(npy_magic); }

void check_npy_head(std::string_view head, std::optional<std::uint64_t> size,
                    const std::string& file) {
  std::string_view rest = head;
  const auto text = take_npy_header(rest, size, file);
  if (size) *size -= head.size() - rest.size();
  if (text) described_by(NpyHeader(*text, file), size);
}

Array read_npy(std::string_view bytes, const std::string& file) {
  const NpyHeader header(take_npy_header(bytes, bytes.size(), file).value_or(""), file);
  Array array = described_by(header, bytes.size());
  const std::size_t each = array.element.size;
  const bool is_complex = array.shape.size() != header.shape.size();
  array.bytes = header.is_fortran ? in_c_order(bytes, header.shape, each * (is_complex ? 2 : 1))
                                  : std::string(bytes);
  const bool is_big_endian = header.description.starts_with('>');
  for (std::size_t at = 0; is_big_endian && at < array.bytes.size(); at += each) {
    std::reverse(array.bytes.data() + at, array.bytes.data() + at + each);
  }
  return array;
}

std::string write_npy(const Array& array) {
  if (array.element.kind == TypeKind::bfloat16) {
    Array wide{type_of<float>, array.shape};
    for (std::size_t at = 0; at < array.bytes.size(); at += 2) {
      wide.bytes.append(2, '\0').append(array.bytes, at, 2);
    }
    return write_npy(wide);
  }
  std::string header = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      array.element.size == 1 ? '|' : '<', element_name(array.element)[0], array.element.size,
      fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  std::string file(npy_magic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file + header + array.bytes;
}

}  // namespace cukiln::cli
