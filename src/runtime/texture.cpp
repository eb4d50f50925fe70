#include <cukiln/builder/mnemonic.hpp>
#include <cukiln/lambda.hpp>
#include <cukiln/texture.hpp>

#include "runtime/allocation.hpp"
#include "support/format.hpp"

namespace cukiln {
namespace {

using driver::TexelFormat;
using runtime::Context;

class TextureObject final : public runtime::Allocation {
 public:
  TextureObject(const detail::Memory& texels, const driver::TextureSource& source,
                const driver::Sampler& sampler)
      : Allocation(*texels.allocation->context) {
    companion = texels.allocation;
    usage.underlying = &texels.allocation->usage;
    const Context::Current current(*context);
    context->check(context->table.texture_create(&native, &source, &sampler, nullptr),
                   "create a texture");
  }

  ~TextureObject() override {
    context->deferred_releases.when_idle(
        [destroy = context->table.texture_destroy, texture = native] { return destroy(texture); },
        0);
  }

  driver::Texture native = 0;
};

TexelFormat format_of(const Type& texel) {
  const std::size_t size = texel.size / texel.components;
  if (texel.components != 3 && size <= 4) {
    using enum TexelFormat;
    if (texel.kind == TypeKind::floating) return size == 2 ? f16 : f32;
    if (texel.kind == TypeKind::unsigned_integer) return size == 1 ? u8 : size == 2 ? u16 : u32;
    if (texel.kind == TypeKind::signed_integer) return size == 1 ? s8 : size == 2 ? s16 : s32;
  }
  throw ArgumentError(
      formatted("a texel cannot be {}: it has 1, 2 or 4 components, each a float, a "
                "Half, or a signed or unsigned integer of up to 32 bits",
                to_string(texel)));
}

driver::AddressMode address_mode(const TextureOptions& options) {
  if (options.edge == Edge::clamp) return driver::AddressMode::clamp;
  if (options.edge == Edge::zero) return driver::AddressMode::border;
  // The hardware would clamp, and say nothing.
  if (!options.normalized_coordinates) {
    throw ArgumentError("a texture wraps and mirrors only with normalized_coordinates");
  }
  return options.edge == Edge::wrap ? driver::AddressMode::wrap : driver::AddressMode::mirror;
}

void check_texture_size(const Context& context, const detail::Rows& rows) {
  const std::size_t width = context.attribute(driver::DeviceAttribute::max_texture_width),
                    height = context.attribute(driver::DeviceAttribute::max_texture_height);
  if (rows.width <= width && rows.height <= height) return;
  throw ArgumentError(formatted("the texture is {} x {}, but on {} it can be at most {} x {}",
                                rows.width, rows.height, context.info.name, width, height));
}

}  // namespace

Texture::Texture(const detail::Memory& memory, const detail::Rows& rows, const Type& texel,
                 const TextureOptions& options)
    : reads_integers_(texel.kind != TypeKind::floating && !options.normalized_values) {
  const driver::TextureSource source{.address = memory.address,
                                     .format = format_of(texel),
                                     .channels = texel.components,
                                     .width = rows.width,
                                     .height = rows.height,
                                     .pitch = rows.pitch * rows.each};
  if (memory.bytes == 0) throw ArgumentError("a texture needs at least one texel");
  check_texture_size(*memory.allocation->context, rows);
  const bool is_wide_integer =
      source.format == TexelFormat::u32 || source.format == TexelFormat::s32;
  if (is_wide_integer && options.normalized_values) {
    throw ArgumentError("normalized_values is for integers of 8 and 16 bits");
  }
  if (reads_integers_ && options.filter == Filter::linear) {
    throw ArgumentError(
        "a linear filter gives floats: for integers of 8 and 16 bits, set normalized_values");
  }
  const driver::AddressMode mode = address_mode(options);
  const driver::Sampler sampler{
      {mode, mode, mode},
      options.filter == Filter::linear ? driver::FilterMode::linear : driver::FilterMode::nearest,
      (reads_integers_ ? driver::read_as_integer : 0U) |
          (options.normalized_coordinates ? driver::normalized_coordinates : 0U)};
  const auto object = runtime::make_allocation<TextureObject>(memory, source, sampler);
  state_ = {object, object->native, 0};
}

Value<float4> Texture::sample(const Value<float>& x, const Value<float>& y) const {
  const detail::Memory& object = *detail::to_argument(*this).memory;
  if (reads_integers_)
    throw ArgumentError("sample gives floats: make the texture with normalized_values");
  const Value<std::uint64_t> handle = Pointer<char>(detail::capture(object)).address();
  Value<float4> texel;
  instruction(builder::Unchecked{"{ tex.2d.v4.f32.f32 %0, [%1, {%2, %3}]; }"}, texel, handle, x, y);
  return texel;
}

std::uint64_t Texture::native() const {
  if (state_.allocation) state_.allocation->usage.underlying->note_everywhere();
  return state_.address;
}

detail::Argument detail::to_argument(const Texture& texture) {
  const Memory& memory = Access::state(texture);
  if (!memory.allocation) throw ArgumentError("the Texture was moved from");
  return {Argument::Form::texture, false, {}, {}, &memory.address, &memory};
}

}  // namespace cukiln
