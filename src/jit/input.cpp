#include "jit/input.hpp"

#include <cukiln/detail/access.hpp>

#include "image/kind.hpp"
#include "image/storage.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/handle.hpp"

namespace cukiln {
namespace {

Input make_input(jit::InputState state) {
  return detail::Access::make<Input>(std::make_shared<const jit::InputState>(std::move(state)));
}

Input input_in_memory(std::string content, std::string name, InputKind kind) {
  return make_input(
      {std::move(name), kind, std::make_shared<const std::string>(std::move(content))});
}

}  // namespace

Input Input::file(const Path& path, InputKind kind) { return make_input({path.string(), kind}); }

Input Input::cuda(std::string text, std::string name) {
  return input_in_memory(std::move(text), std::move(name), InputKind::cuda);
}

Input Input::ptx(std::string text, std::string name) {
  return input_in_memory(std::move(text), std::move(name), InputKind::ptx);
}

Input Input::bytes(std::span<const std::byte> bytes, std::string name, InputKind kind) {
  return input_in_memory(std::string(as_text(bytes)), std::move(name), kind);
}

Input Input::image(const Image& image) {
  return make_input({.name = image::input_names(state_of(image)),
                     .kind = InputKind::image,
                     .program = detail::Access::state(image),
                     .is_identified = true});
}

Input Input::with(InputOptions options) const {
  jit::InputState state = state_of(*this);
  state.options.push_back(std::move(options));
  return make_input(std::move(state));
}

const std::string& Input::name() const { return state_of(*this).name; }

jit::InputState jit::read_input(const Input& input) {
  InputState state = state_of(input);
  if (state.is_identified) return state;

  const auto check = [&](std::string_view head, std::optional<std::uint64_t> size) {
    return image::check_head(head, size, state.name, state.kind);
  };
  std::string content = state.content ? *state.content : read_checked_file(state.name, check);
  state.kind = image::identify(content, state.name, state.kind);
  if (state.kind == InputKind::image) state.program = image::restore_program(content, state.name);
  state.content = std::make_shared<const std::string>(std::move(content));
  state.is_identified = true;
  return state;
}

}  // namespace cukiln
