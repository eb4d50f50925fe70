#pragma once

#include <cukiln/arguments.hpp>
#include <cukiln/device.hpp>

#include <optional>
#include <string>

#include "element.hpp"

namespace cukiln::cli {

/// One ARG of `cukiln run`.
class Argument {
 public:
  /// Parses `text` and reads the file that it names. `index` counts from 0. Throws ArgumentError
  /// for wrong syntax, and InputError for a bad file.
  Argument(std::string text, std::size_t index);

  bool is_buffer() const { return form_ >= Form::in; }
  bool is_output() const { return form_ >= Form::out; }
  std::size_t index() const { return index_; }
  /// The file that it was read from, if any.
  const std::string& file() const { return file_; }
  /// The total of a `progress:N` argument, else nothing. The caller creates the Progress.
  std::optional<std::size_t> progress_total() const {
    return form_ == Form::progress ? std::optional(array_.shape[0]) : std::nullopt;
  }

  /// Appends this argument to `arguments`, uploading a buffer or typing a scalar by its parameter.
  void add_to(Arguments& arguments, const Device& device, const Signature& kernel);

  /// What the buffer holds now.
  Array download() const;

 private:
  enum class Form { null, progress, literal, value, in, out, inout };
  /// Generated contents, filled in only after the device allocation has succeeded.
  enum class Pattern { none, repeat, iota, random };

  void parse_buffer(std::string_view text);
  void parse_shape(std::string_view text);
  void parse_content(std::string_view text);
  void parse_values(std::string_view text);
  void check_size(std::uint64_t bytes) const;
  void generate(std::size_t count);

  void type_literal(const Signature& kernel);
  Type element_for(const Signature& kernel) const;

  [[noreturn]] void refuse(std::string_view reason) const;

  std::string text_;
  std::size_t index_;
  Form form_ = Form::literal;
  Pattern pattern_ = Pattern::none;
  std::string file_;
  bool is_raw_file_ = false;
  Array array_;
  Buffer<std::byte> buffer_;
};

}  // namespace cukiln::cli
