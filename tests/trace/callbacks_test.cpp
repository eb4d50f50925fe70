// What the library does to the trace of a user's lambda.

#include <cukiln/cukiln.hpp>
#include <cukiln/detail/callbacks.hpp>

#include "support/devices.hpp"

namespace cukiln::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string code_of(const std::function<void(Pointer<int>, Value<int>)>& body) {
  const Kernel kernel =
      Device::named("cpu:sm_90").kernel([&](Pointer<int> x, Value<int> i) mutable { body(x, i); });
  return std::string(kernel.module().image().ptx().at(0).text);
}

std::string prefetching(const std::function<void(Pointer<int>, Value<int>)>& body) {
  return code_of([&](auto x, auto i) { detail::prefetch_loads([&] { body(x, i); }); });
}

TEST(Prefetches, TakeThePlaceOfLoadsAndOfAllElse) {
  const std::string code = prefetching([](auto x, auto i) { atomic_add(x, x[2 * i + 1]); });
  EXPECT_THAT(code, HasSubstr("prefetch.global.L2"));
  EXPECT_THAT(code, Not(testing::ContainsRegex("(ld|atom|red).global")));
}

TEST(Prefetches, LeaveOutWhatMayNotBeLoaded) {
  const auto count = [](const auto& body) {
    const std::string code = prefetching(body);
    std::size_t found = 0;
    for (std::size_t at = 0; (at = code.find("prefetch", at + 1)) != std::string::npos;) ++found;
    return found;
  };
  const auto use = [](const Value<int>& value) { detail::note_use(id_of(value)); };
  EXPECT_EQ(count([&](auto x, auto i) { use(x[x[i]]); }), 1);
  EXPECT_EQ(count([&](auto x, auto i) { use(i > 0 && x[i] > 0); }), 0);
  EXPECT_EQ(count([&](auto x, auto i) {
              Value<int> at = i;
              CK_IF (i < 0) at = 0;
              use(x[at]);
              use(x[i + 7]);
            }),
            1);
}

TEST(AWaitForThePreviousKernel, IsDroppedOnlyIfAnotherComesBeforeAnyUseOfMemory) {
  const auto is_dropped = [](const auto& between) {
    const std::string code = code_of([&](auto x, auto i) {
      instruction("griddepcontrol.wait");
      between(x, i);
      instruction("griddepcontrol.wait");
    });
    return code.find("griddepcontrol.wait") == code.rfind("griddepcontrol.wait");
  };
  EXPECT_TRUE(is_dropped([](auto, auto i) { shared<int>(1)[0] = i; }));
  EXPECT_FALSE(is_dropped([](auto x, auto i) { x[0] = i; }));
  EXPECT_FALSE(is_dropped([](auto x, auto i) { shared<int>(1)[0] = x[i]; }));
  EXPECT_FALSE(is_dropped([](auto x, auto i) { atomic_add(x, i); }));
  EXPECT_FALSE(is_dropped([](auto, auto i) {
    CK_IF (i == 0) CK_RETURN;
  }));
}

}  // namespace
}  // namespace cukiln::test
