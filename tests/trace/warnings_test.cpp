// A line is warned of once in a process, so each case has lines of its own.

#include <cukiln/algorithms/transform.hpp>

#include <random>

#include "support/files.hpp"
#include "trace/checks/checks.hpp"
#include "trace/tracing.hpp"

namespace cukiln::test {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::StartsWith;
using Ints = const Pointer<int>&;

class TracedWarnings : public testing::Test {
 protected:
  TracedWarnings() {
    set_log_hook([this](LogLevel level, std::string_view message) {
      if (level == LogLevel::warning) warnings_.emplace_back(message);
      if (level == LogLevel::notice) notices.emplace_back(message);
    });
  }
  void TearDown() override { set_log_hook({}); }

  std::vector<std::string> warnings() { return std::exchange(warnings_, {}); }

  std::vector<std::string> warnings_of(const std::function<void(Ints)>& body) {
    device.launch({}, [&] { body(memory); });
    device.wait();
    return warnings();
  }

  std::vector<std::string> notices;
  const Device device = Device::cpu();
  const Buffer<int> memory = device.zeros<int>(64), other = device.zeros<int>(64);

 private:
  std::vector<std::string> warnings_;
};

/// Just one warning, which names this cure and the line so far from the caller's.
testing::Matcher<const std::vector<std::string>&> warn_of(
    int lines, const std::string& cure, detail::Site site = detail::Site::here()) {
  return ElementsAre(AllOf(StartsWith(line_after(lines, site) + ": "), HasSubstr(cure)));
}

TEST_F(TracedWarnings, NameTheLoopThatChangesAHostVariable) {
  auto found = warnings_of([](Ints x) {
    int count = 0;
    CK_FOR (k, 0, 4) count++;
    x[0] = count;
  });
  EXPECT_THAT(found, warn_of(-3, "make the variable a ck::Value"));

  found = warnings_of([](Ints x) {
    int kept = 0;
    CK_WHILE (x[9]++ < 3) {
      CK_IF (x[8] > 0) x[kept++] = 1;
    }
  });
  EXPECT_THAT(found, warn_of(-4, "CK_WHILE"));

  found = warnings_of([&](Ints) {
    Buffer<int> from = memory, to = other;
    CK_FOR (k, 0, 2) {
      to[k] = from[k];
      std::swap(from, to);
    }
  });
  EXPECT_THAT(found, warn_of(-5, "CK_FOR"));

  found = warnings_of([](Ints x) {
    Value<int[2]> registers;
    std::size_t next = 0;
    CK_FOR (k, 0, 2) registers[next++] = x[k];
  });
  EXPECT_THAT(found, warn_of(-2, "CK_FOR"));

  int captured = 0;
  found = warnings_of([&](Ints x) {
    CK_FOR (k, 0, 4) x[k] = 0, ++captured;
    x[0] = captured;
  });
  EXPECT_THAT(found, warn_of(-3, "CK_FOR"));
}

TEST_F(TracedWarnings, CoverEachWayToRunALambda) {
  device.parallel_for({1, 1}, [&](auto x, auto y) {
    int sign = 1;
    CK_IF (x < y) memory[x] = 0, sign = -1;
    memory[y] = sign;
  });
  EXPECT_THAT(warnings(), warn_of(-3, "CK_IF"));

  device.kernel([](Ints x, const Value<int>& n) {
    int step = 1;
    CK_FOR (k, 0, n) x[k] = step *= 2;
  });
  EXPECT_THAT(warnings(), warn_of(-2, "CK_FOR"));

  transform(device, memory, other, [](auto x) {
    int sign = 1;
    CK_IF (x < 0) x = -x, sign = -1;
    return x + sign;
  });
  EXPECT_THAT(warnings(), warn_of(-3, "CK_IF"));

  // As on a GPU, this traces only once.
  to_ptx([](Ints x) {
    int count = 0;
    CK_FOR (k, 0, 4) count++;
    x[0] = count;
  });
  EXPECT_THAT(warnings(), warn_of(-3, "make that a ck::Value"));
}

TEST_F(TracedWarnings, ComeOnceAndCostAKnownKernelNoTrace) {
  int traces = 0;
  const auto run = [&](int baked) {
    traces = 0;
    return warnings_of([&](Ints x) {
      ++traces;
      int count = 0;
      CK_FOR (k, 0, constant(baked)) x[k] = count++;
    });
  };
  EXPECT_THAT(run(2), warn_of(-3, "ck::Value"));
  EXPECT_THAT(run(3), IsEmpty());
  EXPECT_THAT(run(3), IsEmpty());
  EXPECT_EQ(traces, 1);

  device.launch({}, [&]() mutable {
    ++traces;
    CK_FOR (k, 0, 2) memory[k] = 0;
  });
  EXPECT_EQ(traces, 2);
}

TEST_F(TracedWarnings, SpareHostCodeThatIsRight) {
  int calls = 0;
  const auto is_spared = [&](const std::function<int()>& draw) {
    const int salt = ++calls;
    return warnings_of([&](Ints x) {
             const int drawn = draw();
             CK_FOR (k, 0, constant(salt % 64)) x[k] = drawn;
             x[0] = drawn;
           })
        .empty();
  };
  for (int period = 1; period < 6; ++period) {
    EXPECT_TRUE(is_spared([&, n = 0]() mutable { return n++ / period; })) << period;
    EXPECT_TRUE(is_spared([&, n = 0]() mutable { return n++ % period == 0; })) << period;
    EXPECT_TRUE(is_spared([&, n = 0]() mutable { return n++ < period; })) << period;
  }
  EXPECT_THAT(notices, ElementsAre(HasSubstr("repeated its side effects")));

  const auto found = warnings_of([&](Ints x) {
    int slot = 0;
    CK_FOR (k, 0, other.size() / 16) {
      for (int part = 0; part < 2; ++part) x[2 * k + part] = device.upload({part})[0];
    }
    CK_FOR (k, 0, 4) {
      if (calls == 0) x[k] = 1;
    }
    CK_WHILE (atomic_load(&x[63]) != 0) {
    }
    CK_IF (x[0] == 0 && x[1] == 1) {
      x[slot++] = 5;
      x[slot++] = 6;
    }
    x[9] = 1;
  });
  EXPECT_THAT(found, IsEmpty());
}

/// Random blocks, numbered as in a heap. Each has a line of its own, and one changes a host
/// variable.
struct RandomNest {
  int seed, culprit;
  int changed = 0;

  void trace(Ints x, int number) {
    if (number == culprit) changed = 1;
    x[number] += 1;
    for (int child = 2 * number; child < std::min(2 * number + 2, 16); ++child) {
      const detail::Site site{"nest", 100 * seed + child};
      const unsigned kind = std::mt19937(site.line)() % 3;
      if (kind == 0) {
        for ([[maybe_unused]] const auto& k : detail::count_from(0, x[1] & 1, Unroll{}, site))
          trace(x, child);
      } else {
        for (detail::IfBlock block(detail::as_predicate(x[2] > 0 || x[3] > 0), site);
             block.next();) {
          if (block.is_first() == (kind == 1)) trace(x, child);
        }
      }
    }
  }
};

TEST_F(TracedWarnings, FindTheOneBlockAtFaultInARandomNest) {
  for (int seed = 0; seed < 32; ++seed) {
    const int culprit = seed % 16;  // The blocks are 2 to 15.
    const auto found = warnings_of([&](Ints x) {
      RandomNest nest{seed, culprit};
      nest.trace(x, 1);
      x[0] = nest.changed;
    });
    if (culprit < 2) {
      EXPECT_THAT(found, IsEmpty()) << seed;
    } else {
      EXPECT_THAT(found,
                  ElementsAre(StartsWith("nest:" + std::to_string(100 * seed + culprit) + ':')));
    }
  }
}

TEST_F(TracedWarnings, NameAStoreThatAReferenceLoses) {
  const auto expect_lost = [&](const std::function<void(Ints)>& body,
                               detail::Site site = detail::Site::here()) {
    EXPECT_THAT(warnings_of(body), warn_of(0, "&x[i]", site));
  };
  const auto set = [](auto&& place) { place = 7; };
  const auto add_up = [](auto&& sum) {
    CK_FOR (k, 0, 3) sum += k;
  };
  const auto reduce = [](auto&& place) {
    CK_WHILE (place > 9) place /= 2;
  };
  const auto exchange = [](auto&& place) { return std::exchange(place, 1); };
  const auto move_on = [](auto&& point) { point.y += point.x; };
  expect_lost([&](Ints x) { set(x[0]); });
  expect_lost([&](Ints) { set(*shared<int>(1)); });
  expect_lost([&](Ints x) { add_up(x[0]); });
  expect_lost([&](Ints x) { reduce(x[0]); });
  expect_lost([&](Ints x) { x[1] = exchange(x[0]); });
  expect_lost([&](Ints x) { move_on(x.as<int2>()[0]); });
  expect_lost([](Ints x) { [](auto&& a, auto&& b) { std::swap(a, b); }(x[0], x[1]); });

  const auto found = warnings_of([](Ints x) {
    auto&& [first, second] = x.as<int2>()[0];
    CK_IF (first < 0) second++;
  });
  EXPECT_THAT(found, warn_of(-3, "nothing is stored"));
}

TEST_F(TracedWarnings, SpareVariablesThatBeginAsElements) {
  const auto found = warnings_of([](Ints x) {
    auto carried = x[0];
    CK_FOR (k, 0, 3) {
      x[k] = carried;
      carried = k;
    }
    auto cursor = x[63];
    x[cursor++] = 1;

    auto low = x[2], high = x[3];
    CK_IF (low > high) std::swap(low, high);
    x[4] = low;

    auto point = x.as<int2>()[3];
    point = {point.y, 0};
    x[5] = point.x;

    auto left = x[6];
    CK_WHILE (left > 0) left -= 1, x[7] += 1;
  });
  EXPECT_THAT(found, IsEmpty());
  to_ptx([](Value<int2> parameter) { parameter.x = 1; });
  transform(device, memory, other, [&](auto x) {
    auto entry = memory[x & 1];
    return entry = x;
  });
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(TracedWarnings, NameAPlainContinueThatABranchCatches) {
  auto found = warnings_of([](Ints x) {
    CK_FOR (k, 0, 4) {
      CK_IF (x[k] < 0) {
        x[k] = 0;
        continue;
      }
      x[k] += 1;
    }
  });
  EXPECT_THAT(found, warn_of(-5, "CK_CONTINUE"));

  found = warnings_of([](Ints x) {
    CK_FOR (k, 0, 4) {
      CK_IF (x[k] < 0) continue;
    }
  });
  EXPECT_THAT(found, warn_of(-3, "CK_CONTINUE"));
}

TEST(PlainContinues, AreFoundJustWhereTheyFailToSkipCode) {
  const TemporaryFolder folder;
  const std::string file = folder / "kernel.cpp";
  const auto count_in = [&](std::string_view source) {
    write_file(file, source);
    return trace::find_plain_continues({{trace::Op::begin_if, {file.c_str(), 1}}}).size();
  };
  for (const std::string_view source : {
           "for (;;) { CK_IF (a) b = {1, 2}; CK_ELSE { c(); continue; } d(); }",
           "run([&] { CK_WHILE (a) { if (b) { CK_IF (c) { if (d) continue; } } e(); } });",
           "do { CK_IF (a) switch (b) { case 1'0: continue; } c('\"'); } while (d);",
           "CK_FOR (k, 0, 9) CK_IF (a) { CK_IF (b) { c(); continue; } d(); }",
       }) {
    EXPECT_EQ(count_in(source), 1) << source;
  }
  for (const std::string_view source : {
           "for (;;) { CK_IF (a) { b(); continue; }; }",
           "for (;;) { CK_IF (a) b(); if (c) continue; d(); }",
           "for (;;) { CK_IF (a) for (;;) { if (b) continue; c(); } d(); }",
           "for (;;) { CK_IF (a) { b(\"continue;\"); /* continue; */ } c(); }",
           "for (;;) { CK_IF (a) { b(R\"x(\"continue;)x\"); } c(); }",
           "for (;;) { CK_IF (a) { // continue;\n#define B \\\ncontinue;\n } c(); }",
           "for (;;) { CK_IF (a) b();\n CK_IF (never_traced) { c(); continue; } d(); }",
           "}) CK_IF (a { continue; for ( \"",
       }) {
    EXPECT_EQ(count_in(source), 0) << source;
  }
  EXPECT_EQ(count_in(std::string(100'000, '{') + "continue;"), 0);
  EXPECT_THAT(trace::find_plain_continues({{trace::Op::begin_if, {"missing.cpp", 1}}}), IsEmpty());
}

}  // namespace
}  // namespace cukiln::test
