// tex, tld4, txq and suq. A depth operand is not read: CUDA's samplers never compare, and a GPU
// then gives the texels themselves.

#include "cpu/execute/cursor.hpp"
#include "cpu/instructions/basics.hpp"
#include "cpu/instructions/families.hpp"
#include "cpu/instructions/floats.hpp"
#include "cpu/texture/filter.hpp"
#include "cpu/texture/levels.hpp"
#include "cpu/texture/objects.hpp"

namespace cukiln::cpu {
namespace sampling {
namespace {

struct Fetch {
  Geometry geometry = Geometry::two_d;
  bool has_integers = false;  ///< As its coordinates.
  bool has_level = false;
  bool gathers = false;
  bool is_for_linear_memory = false;
  u8 channel = 0;  ///< The one that it gathers.
  bool has_gradients = false;
};

// The sources that follow the place.
constexpr unsigned first_offset = place_sources;
constexpr unsigned given_level = first_offset + 3;
constexpr unsigned first_gradient = given_level + 1;

/// Geometries of one class can stand for each other. Across classes, a GPU gives zeros.
Geometry class_of(Geometry geometry) {
  using enum Geometry;
  if (geometry == one_d || geometry == layered_2d) return two_d;
  return geometry == layered_cubemap ? cubemap : geometry;
}

void check_geometry(const Fetch& fetch, const Texels& texels, const BoundObject& bound,
                    unsigned thread) {
  if (texels.is_linear_memory) {
    if (!fetch.is_for_linear_memory || !fetch.has_integers)
      bound.refuse_geometry(thread, " over linear memory, which only tex1Dfetch reads");
  } else if (fetch.is_for_linear_memory) {
    if (texels.geometry != Geometry::layered_1d)
      bound.refuse_geometry(thread, ": tex1Dfetch needs a texture over linear memory");
  } else if (class_of(fetch.geometry) != class_of(texels.geometry)) {
    bound.refuse_geometry(thread);
  }
}

/// Reads the texels of one texture, through the checks of memory.
class Reader {
 public:
  Reader(const Op& op, Block& block, const TextureObject& texture)
      : texture_(texture),
        cursor_(op, block, {.size = texture.texels.format.bytes(), .space = Space::global}) {}

  Texel nearest(unsigned thread, Address address) {
    Texel texel = stored(thread, address);
    if (texture_.sampler.gives_integers) return texel;
    for (u32& channel : texel)
      channel = std::bit_cast<u32>(texture_.texels.format.to_float(channel));
    return texel;
  }

  Texel blended(unsigned thread, const Footprint& footprint) {
    std::array<std::array<u32, 8>, 4> channels{};
    for (const unsigned corner : Lanes(footprint.blended)) {
      for (std::size_t i = 0; const u32 channel : stored(thread, footprint.addresses[corner]))
        channels[i++][corner] = channel;
    }
    Texel texel{};
    for (std::size_t i = 0; i < texture_.texels.format.channels; ++i)
      texel[i] = blend(texture_, footprint, channels[i]);
    return texel;
  }

  /// Each texel passes through the filter by itself.
  Texel gathered(unsigned thread, const Footprint& footprint, unsigned channel) {
    Texel texel{};
    for (std::size_t i = 0; const std::size_t corner : {2, 3, 1, 0}) {
      Footprint part{footprint.addresses, {}, 0, footprint.missing};
      if (corner == footprint.missing) {
        part.spread(whole_weight);
      } else {
        part.weights[corner] = whole_weight;
        part.blended = 1U << corner;
      }
      texel[i++] = blended(thread, part)[channel];
    }
    return texel;
  }

 private:
  Texel stored(unsigned thread, Address address) {
    if (address == 0) return texture_.sampler.border;
    return texture_.texels.format.load(cursor_.at(thread, address));
  }

  const TextureObject& texture_;
  Cursor cursor_;
};

Texel sample(const TextureObject& texture, Reader& reader, unsigned thread, const Place& place) {
  if (!texture.sampler.is_filtered) return reader.nearest(thread, nearest_texel(texture, place));
  return reader.blended(thread, footprint_at(texture, place));
}

float level_asked(const Op& op, const Block& block, const Texels& texels, const Place& place,
                  const Warp& warp, unsigned lane) {
  const auto number = [&](unsigned n) { return block.rows<float>(op.source(n))[warp][lane]; };
  const auto fetch = op.options.as<Fetch>();
  if (fetch.has_level) return number(given_level);
  if (!fetch.has_gradients) return -INFINITY;  // The lowest level, whatever the bias.
  Gradients gradients;
  for (unsigned i = 0; i < 6; ++i) gradients[i / 3][i % 3] = number(first_gradient + i);
  return level_of(texels, place, gradients);
}

Texel fetch_texel(const Op& op, const Block& block, const TextureObject& texture, Reader& reader,
                  const Warp& warp, unsigned lane) {
  const auto fetch = op.options.as<Fetch>();
  const unsigned thread = warp.thread(lane);
  Place place = place_of(op, block, warp, lane);
  const unsigned unused_bits = fetch.gathers ? 26 : 28;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const u32 offset = block.rows<u32>(op.source(first_offset + axis))[warp][lane];
    place.offsets[axis] = static_cast<s32>(offset << unused_bits) >> unused_bits;
  }

  if (fetch.has_integers) {
    // Of linear memory, a GPU takes no offset, layer or level.
    const bool is_plain = texture.texels.is_linear_memory;
    const u32 level = is_plain ? 0 : block.rows<u32>(op.source(given_level))[warp][lane];
    if (level >= texture.texels.levels) return {};
    const Address address = texel_at(texture.texels.from_level(level),
                                     is_plain ? Place{place.coordinates} : place, fetch.has_level);
    return address != 0 ? reader.nearest(thread, address) : Texel{};
  }
  if (fetch.gathers) return reader.gathered(thread, footprint_at(texture, place), fetch.channel);
  if (texture.texels.levels == 1) return sample(texture, reader, thread, place);

  const auto sample_level = [&](unsigned n) {
    return sample({texture.texels.from_level(n), texture.sampler}, reader, thread, place);
  };
  const auto [level, weight] =
      choose_levels(texture, level_asked(op, block, texture.texels, place, warp, lane));
  return weight == 0 ? sample_level(level)
                     : blend_levels(sample_level(level), sample_level(level + 1), weight);
}

/// Results: the four channels.
const Op* read_texture(const Op& op, Block& block) {
  BoundObject bound(op, block, false);
  std::optional<Reader> reader;
  block.for_each_thread([&](const Warp& warp, unsigned lane) {
    const TextureObject& texture = bound.object();
    if (bound.bind(warp, lane) || !reader) {
      check_geometry(op.options.as<Fetch>(), texture.texels, bound, warp.thread(lane));
      reader.emplace(op, block, texture);
    }
    for (unsigned i = 0; const u32 channel : fetch_texel(op, block, texture, *reader, warp, lane))
      block.rows<u32>(op.result(i++))[warp][lane] = channel;
  });
  return &op + 1;
}

void decode_fetch(Decoder& decoder) {
  using enum Modifier;
  Code& code = decoder.code;
  const Type place = decoder.type(1);
  // With gradients, a GPU takes the coordinates' bits as floats, whatever their type.
  Fetch fetch{geometry_of(decoder.instruction()), !is_float(place) && !decoder.has(grad),
              decoder.has(level), decoder.opcode() == Opcode::tld4};
  fetch.is_for_linear_memory = !is_float(place) && fetch.geometry == Geometry::one_d;
  fetch.channel = decoder.has(g) ? 1 : decoder.has(b) ? 2 : decoder.has(a) ? 3 : 0;

  Values sources = read_place(decoder, 1, place);
  fetch.has_gradients = decoder.has(grad);
  sources.resize(first_gradient + (fetch.has_gradients ? 6 : 0), decoder.constant(0));
  if (fetch.has_level) sources[given_level] = decoder.read(2, place);
  for (unsigned i = 0; i < 2 && fetch.has_gradients; ++i) {
    const std::vector<Operand> gradient = decoder.elements(2 + i);
    for (unsigned axis = 0; axis < traits(fetch.geometry).rank; ++axis)
      sources[first_gradient + 3 * i + axis] = decoder.read(gradient[axis], Type::f32);
  }
  const std::size_t next = fetch.has_level ? 3 : decoder.has(grad) ? 4 : 2;
  if (next < decoder.operand_count() && decoder.operand(next).is_group()) {
    const std::vector<Operand> offsets = decoder.elements(next);
    for (unsigned axis = 0; axis < traits(fetch.geometry).rank; ++axis)
      sources[first_offset + axis] = decoder.read(offsets[axis], Type::s32);
  }

  Values results(4);
  for (Value& channel : results) channel = code.temporary(Width::word);
  code.perform(read_texture, results, std::move(sources), Options::of(fetch));
  if (decoder.type() == Type::f16 || decoder.type() == Type::f16x2) {
    for (Value& channel : results) channel = pack_float(code, channel, Type::f16, false);
  }
  if (decoder.type() == Type::f16x2) {
    results = {insert_field(code, results[0], results[1], 16, 16),
               insert_field(code, results[2], results[3], 16, 16)};
  }
  results.push_back(decoder.constant(1, Width::predicate));  // Every texel is resident.
  for (std::size_t i = 0; const Operand& result : decoder.elements(0))
    decoder.write(result, results[i++]);
}

struct Query {
  u8 axis = 0;
  bool is_of_surface = false;
};

/// The width, height and depth that a GPU reports.
TexelIndex reported_size(const TextureObject& object) {
  using enum Geometry;
  const auto [width, height, depth] = object.texels.size;
  switch (object.texels.geometry) {
    case one_d: return {width, object.is_surface || object.texels.is_linear_memory ? 0 : 1, 0};
    case two_d: return {width, height, 0};
    case layered_1d: return {width, depth, 0};
    case cubemap: return {width, height, object.is_surface ? depth : 0};
    case layered_cubemap: return {width, height, object.is_surface ? depth : depth / 6};
    default: return {width, height, depth};
  }
}

/// Sources: the handle, and the level of detail.
const Op* query_size(const Op& op, Block& block) {
  const auto query = op.options.as<Query>();
  BoundObject bound(op, block, query.is_of_surface);
  block.for_each_thread([&](const Warp& warp, unsigned lane) {
    bound.bind(warp, lane);
    TextureObject object = bound.object();
    const u32 level = block.rows<u32>(op.source(1))[warp][lane];
    const bool exists = level < object.texels.levels;
    if (exists) object.texels = object.texels.from_level(level);
    block.write(op.result(), warp, lane, exists ? reported_size(object)[query.axis] : 0);
  });
  return &op + 1;
}

void decode_query(Decoder& decoder) {
  using enum Modifier;
  const Value handle = read_handle(decoder, 1);
  if (decoder.instruction().which({width, height, depth}) == none) {
    throw Unsupported{
        "an object tells only its width, height and depth; a GPU's driver refuses this query too"};
  }
  const Query query{static_cast<u8>(decoder.has(height) + 2 * decoder.has(depth)),
                    decoder.opcode() == Opcode::suq};
  const Value result = decoder.code.temporary(Width::word);
  decoder.code.perform(
      query_size, {result},
      {handle, decoder.has(level) ? decoder.read(2, Type::s32) : decoder.constant(0)},
      Options::of(query));
  decoder.write(0, result);
}

}  // namespace
}  // namespace sampling

bool decode_sampling(Decoder& decoder) {
  switch (decoder.opcode()) {
    case Opcode::tex:
    case Opcode::tld4: sampling::decode_fetch(decoder); return true;
    case Opcode::txq:
    case Opcode::suq: sampling::decode_query(decoder); return true;
    case Opcode::suld:
    case Opcode::sust:
    case Opcode::sured: decode_surface_access(decoder); return true;
    default: return false;
  }
}

}  // namespace cukiln::cpu
