#include <numeric>

#include "trace/tracing.hpp"

namespace traced {

enum class Kind : std::int16_t { light, heavy };

struct Particle {
  ck::float3 position;
  bool is_alive;
  Kind kind;
  double weights[2];
  ck::DevicePointer<const int> extra;
};

struct alignas(16) Quaternion {
  float w, x, y, z;
};

struct Record {
  int first;
  double second;
  short third;
};

struct Body {
  ck::float2 place;
  float mass;
};

}  // namespace traced

CK_STRUCT(traced::Record, second, third, first);
CK_STRUCT(traced::Body, mass, place);

CK_STRUCT(traced::Particle, position, is_alive, kind, weights, extra);

namespace cukiln::test {
namespace {

using traced::Kind;
using traced::Particle;

CUKILN_TEST_TRACING(TracedMemory);

static_assert(alignof(float4) == 16 && alignof(float3) == 4 && sizeof(float3) == 12);
static_assert(alignof(char2) == 2 && alignof(short4) == 8 && alignof(double4) == 16);
static_assert(type_of<uint2> == Type{TypeKind::unsigned_integer, 8, 8, 2});

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(i);
  return values;
}

TEST_P(TracedMemory, ReadsAnElementIntoAVariableOfItsOwn) {
  const auto x = device().upload({1, 2, 0});
  device().parallel_for(1, [&](auto i) {
    auto old = x[i];
    x[i] = x[i + 1];
    x[i + 1] = old;
    old += 40;
    x[2] = x[i]++ + old;
  });
  EXPECT_THAT(x.download(), ElementsAre(3, 1, 43));
}

TEST_P(TracedMemory, DoesNotReadWhatItOnlyWrites) {
  each<int>(4, [](auto i) { return i; });
  EXPECT_THAT(built.at(0), Not(HasSubstr("ld.global")));
}

TEST_P(TracedMemory, ReachesMappedMemorySlicesAndDevicePointers) {
  const auto mapped = device().allocate_host<int>(2);
  const auto x = device().upload({1, 2, 3, 4});
  const DevicePointer<const int> pointer = x.pointer();
  mapped[1] = 500;
  device().parallel_for(2, [&](auto i) { mapped[i] += 10 * x.slice(2)[i] + pointer[i]; });
  device().wait();
  EXPECT_THAT(mapped, ElementsAre(31, 542));
}

TEST_P(TracedMemory, WalksWithPointers) {
  const auto x = device().upload({1, 2, 3, 4, 5});
  const auto body = [&](auto i) {
    const Pointer<const int> first = x;
    Value<int> digits;
    Pointer<const int> at = &x[4] - i, none;
    CK_WHILE (at != first) digits = 10 * digits + *at--;
    return digits + 100000 * ((&x[3] - first) + (none == nullptr) + (at < first + 1));
  };
  EXPECT_THAT(each<int>(2, body), ElementsAre(505432, 500432));
}

TEST_P(TracedMemory, ReadsAndWritesTheMembersOfStructs) {
  const auto extra = device().upload({7, 8});
  const Particle blank{{1, 2, 3}, true, Kind::heavy, {0.5, 0.25}, extra.pointer()};
  const auto particles = device().zeros<Particle>(4);
  device().parallel_for(2, [&](auto i) {
    Value<Particle> made = blank;
    made.position.y += made.extra[i];
    particles[i] = made;
    particles[i].weights[i] *= 8;
    particles[i + 2] = particles[i];
    (&particles[i + 2])[0].position = {0, 0, particles[i].weights[0]};
    particles[i + 2].is_alive = made.kind == Kind::light;
  });
  const std::vector<Particle> result = particles.download();
  EXPECT_EQ(result[1].position, (float3{1, 10, 3}));
  EXPECT_THAT(result[1].weights, ElementsAre(0.5, 2));
  EXPECT_TRUE(result[1].is_alive);
  EXPECT_EQ(result[2].position, (float3{0, 0, 4}));
  EXPECT_EQ(result[2].kind, Kind::heavy);
  EXPECT_EQ(result[2].extra, blank.extra);
  EXPECT_FALSE(result[2].is_alive);
}

TEST_P(TracedMemory, KeepsMembersInTheOrderOfTheirDeclaration) {
  const auto turns = device().zeros<traced::Quaternion>(3);
  const auto records = device().zeros<traced::Record>(2);
  const auto bodies = device().zeros<traced::Body>(2);
  device().parallel_for(1, [&](auto i) {
    turns[0] = {1, 2, 3, 4};
    const auto [w, x, y, z] = turns[0];
    turns[1] = {w + 10 * x, x, y + 10 * z, z};
    Value<traced::Quaternion> loaded;
    instruction("ld.global.v4.f32", loaded, &turns[0]);
    turns[2] = loaded;

    Value<traced::Record> record{1, 2.5, i + 3};
    records[0] = record;
    auto& [first, second, third] = record;
    auto [first_copy, second_copy, third_copy] = record;
    first += 10 * third_copy;
    second *= 2;
    records[1] = record;

    bodies[0] = {{1, 2}, 3};
    bodies[1] = Value<traced::Body>{6, Value<float2>{4, 5}};  // As listed, which alone fits.
  });
  EXPECT_THAT(turns.as<float>().download(), ElementsAre(1, 2, 3, 4, 21, 2, 43, 4, 1, 2, 3, 4));
  EXPECT_THAT(records.download(),
              ElementsAre(testing::FieldsAre(1, 2.5, 3), testing::FieldsAre(31, 5, 3)));
  EXPECT_THAT(bodies.download(), ElementsAre(testing::FieldsAre(float2{1, 2}, 3),
                                             testing::FieldsAre(float2{4, 5}, 6)));
}

TEST_P(TracedMemory, PassesAStructToAKernelThatIsTracedOnce) {
  const auto extra = device().upload({7, 8});
  const auto out = device().allocate<double>(1);
  const Kernel kernel =
      device().kernel([](const Value<bool>& flag, Value<Particle> p, Pointer<double> sum) {
        p.weights[1] += p.extra[1];
        *sum = p.position.z + p.weights[1] + p.is_alive + flag;
      });
  kernel.launch({}, true, Particle{{1, 2, 3}, true, Kind::heavy, {0.5, 0.25}, extra.pointer()},
                out);
  EXPECT_THAT(out.download(), ElementsAre(13.25));
}

template <class T, std::size_t Count>
void expect_reversed_vectors(const Device& device) {
  const auto values = device.upload(counting<T>(2 * Count));
  device.parallel_for(2, [&](auto i) {
    const auto vectors = Pointer<T>(values).template as<Vector<T, Count>>();
    auto vector = vectors[i];
    std::reverse(vector.begin(), vector.end());
    vectors[i] = vector;
  });
  const std::vector<T> result = values.download();
  for (std::size_t i = 0; i < result.size(); ++i) EXPECT_EQ(+result[i], i ^ (Count - 1));
}

TEST_P(TracedMemory, MovesSixteenBytesAtOnce) {
  expect_reversed_vectors<float, 4>(device());
  expect_reversed_vectors<double, 4>(device());
  expect_reversed_vectors<Half, 8>(device());
  expect_reversed_vectors<std::int8_t, 16>(device());
  const std::array types{"v4.f32", "v2.f64", "v4.u32", "v4.u32"};
  for (std::size_t i = 0; i < types.size(); ++i) {
    EXPECT_TRUE(has_all(
        built.at(i), {std::string("ld.global.") + types[i], std::string("st.global.") + types[i]}));
  }
}

TEST_P(TracedMemory, TouchesOnlyTheComponentsThatAreUsed) {
  const auto v = device().upload({float4{1, 2, 3, 4}});
  device().parallel_for(1, [&](auto i) { v[i].z += 10; });
  EXPECT_THAT(v.download(), ElementsAre(float4{1, 2, 13, 4}));
  EXPECT_THAT(built.at(0), Not(HasSubstr("global.v")));
}

TEST_P(TracedMemory, TransposesThroughSharedRows) {
  const auto x = device().upload(counting<int>(6));
  device().launch({.block = {3, 2}}, [&] {
    const auto tile = shared<int[3]>(2);
    const auto t = thread_index();
    const auto flat = t.y * 3 + t.x;
    tile[t.y][t.x] = x[flat];
    barrier();
    x[flat] = tile[flat % 2][flat / 2];
  });
  EXPECT_THAT(x.download(), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_P(TracedMemory, KeepsStaticAndDynamicSharedArraysApart) {
  const auto out = device().allocate<int>(4);
  device().launch({.block = 4, .shared_bytes = 64 * 1024}, [&] {
    const auto first = shared<int>(4), second = shared<int>(4);
    const auto far = dynamic_shared<int>() + 16000;
    const auto t = thread_index().x;
    first[t] = t;
    second[t] = 10 * t;
    far[t] = 100 * t;
    barrier();
    out[t] = first[3 - t] + second[3 - t] + dynamic_shared<int>()[16003 - t];
  });
  EXPECT_THAT(out.download(), ElementsAre(333, 222, 111, 0));
}

TEST_P(TracedMemory, GivesEachThreadItsOwnLocalArray) {
  const auto fibonacci = [](auto i) {
    const auto numbers = local<long>(10);
    numbers[0] = numbers[1] = i;
    CK_FOR (k, 2, 10) numbers[k] = numbers[k - 1] + numbers[k - 2];
    return numbers[9 - i];
  };
  EXPECT_THAT(each<long>(3, fibonacci), ElementsAre(0, 34, 42));
}

TEST_P(TracedMemory, KeepsAHostIndexedArrayInRegisters) {
  const auto body = [](auto i) {
    std::array<Value<int>, 4> sums;
    CK_FOR (k, 0, 3) {
      for (int j = 0; j < 4; ++j) sums[j] += i + k * j;
    }
    return std::accumulate(sums.begin(), sums.end(), Value<int>());
  };
  EXPECT_THAT(each<int>(2, body), ElementsAre(18, 30));
  EXPECT_THAT(built.at(0), Not(HasSubstr(".local")));
}

TEST_P(TracedMemory, IsIndexedByWhatAVariableHeldAtTheTime) {
  const auto x = device().upload(counting<int>(100));
  const auto body = [&](auto i) {
    Value<int> step = 3;
    auto base = i * 10;
    const Value<long> wide = step;
    const auto above = base + wide, below = i * 20 - 1;
    step = 50;
    base = 0;
    return 10000 * x[above] + 100 * x[below + 2] + x[wide * i] + (wide < 4);
  };
  EXPECT_THAT(each<int>(2, body), ElementsAre(30101, 132104));
}

TEST_P(TracedMemory, IsIndexedPastTwoToThe31) {
  constexpr long edge = 1L << 31;
  const auto seen = device().zeros<long>(4);
  device().parallel_for(edge + 2, [&](auto i) {
    CK_IF (i >= edge - 1) seen[i - (edge - 1)] = i;
  });
  EXPECT_THAT(seen.download(), ElementsAre(edge - 1, edge, edge + 1, 0));
}

TEST_P(TracedMemory, AddressesPastTwoToThe31) {
  constexpr long far = 3L << 30;
  const auto x = device().upload({1.0, 2.0});
  const auto body = [&](auto i) {
    const Pointer<double> before = Pointer<double>(x) - far, after = Pointer<double>(x) + (1 << 30);
    return before[i + far] + 10 * before[cast<unsigned>(i + far)] +
           100 * after[cast<int>(i) - (1 << 30)];
  };
  EXPECT_THAT(each<double>(2, body), ElementsAre(111, 222));
}

}  // namespace
}  // namespace cukiln::test
