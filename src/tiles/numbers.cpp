#include "tiles/numbers.hpp"

#include "tiles/block.hpp"

namespace cukiln::tiles {
namespace {

template <class Use>
void with_number(const Type& type, const Use& use) {
  if (type == type_of<Half>) return use(Half{});
  if (type == type_of<BFloat16>) return use(BFloat16{});
  type == type_of<float> ? use(float{}) : use(double{});
}

}  // namespace

const char* ptx_name(const Type& type) {
  if (is_fp8(type)) return type == type_of<Float8E4M3> ? "e4m3" : "e5m2";
  if (has_16_bits(type)) return type == type_of<Half> ? "f16" : "bf16";
  return type == type_of<float> ? "tf32" : "f64";
}

template <class T>
std::vector<Value<T>> load_numbers(const Pointer<char>& from, const Type& type, int count) {
  std::vector<Value<T>> values;
  values.reserve(count);
  with_number(type, [&]<class Stored>(Stored) {
    const auto read = [&]<std::size_t Count>(Vector<Stored, Count>) {
      for (const Value<Stored>& number : *from.as<Vector<Stored, Count>>()) {
        values.emplace_back(number);
      }
    };
    if (count == 1) return read(Vector<Stored, 1>{});
    count == 2 ? read(Vector<Stored, 2>{}) : read(Vector<Stored, 4>{});
  });
  return values;
}

template <class T>
void store_numbers(const Pointer<char>& to, const Type& type, std::span<const Value<T>> values) {
  if (values.size() > 1 && has_16_bits(type) && sizeof(T) == sizeof(float)) {
    const auto pair = [&](int i) { return pack_pair(values[i], values[i + 1], type); };
    if (values.size() == 2) {
      *to.as<unsigned>() = pair(0);
    } else {
      *to.as<Vector<unsigned, 2>>() = {pair(0), pair(2)};
    }
    return;
  }
  with_number(type, [&]<class Stored>(Stored) {
    const auto at = [&](int i) { return cast<Stored>(values[i]); };
    if (values.size() == 1) {
      *to.as<Stored>() = at(0);
    } else if (values.size() == 2) {
      *to.as<Vector<Stored, 2>>() = {at(0), at(1)};
    } else {
      *to.as<Vector<Stored, 4>>() = {at(0), at(1), at(2), at(3)};
    }
  });
}

template std::vector<Value<float>> load_numbers(const Pointer<char>&, const Type&, int);
template std::vector<Value<double>> load_numbers(const Pointer<char>&, const Type&, int);
template void store_numbers(const Pointer<char>&, const Type&, std::span<const Value<float>>);
template void store_numbers(const Pointer<char>&, const Type&, std::span<const Value<double>>);

Value<unsigned> pack_pair(const Value<float>& first, const Value<float>& second, const Type& type) {
  const bool is_half = type == type_of<Half>;
  if (TileBlock::current().capability < 80) {
    return is_half ? bit_cast<unsigned>(Value<Vector<Half, 2>>{first, second})
                   : bit_cast<unsigned>(Value<Vector<BFloat16, 2>>{first, second});
  }
  Value<unsigned> pair;
  instruction(is_half ? "cvt.rn.f16x2.f32" : "cvt.rn.bf16x2.f32", pair, second, first);
  return pair;
}

}  // namespace cukiln::tiles
