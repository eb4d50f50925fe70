#pragma once

#include <cukiln/input.hpp>

#include <memory>
#include <string>

#include "image/program.hpp"

namespace cukiln::jit {

struct InputState {
  std::string name;
  InputKind kind = InputKind::automatic;
  std::shared_ptr<const std::string> content{};     ///< Null for a file not yet read, and an image.
  std::shared_ptr<const image::Program> program{};  ///< For an image.
  std::vector<InputOptions> options{};              ///< From each `with`, in order.
  bool is_identified = false;                       ///< Its kind is known, and its text is decoded.
};

/// The input with its file read and its kind known. Throws InputError.
InputState read_input(const Input& input);

}  // namespace cukiln::jit
