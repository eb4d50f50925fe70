#include <cukiln/builder.hpp>
#include <cukiln/trace_options.hpp>

#include <gtest/gtest.h>

#include <sstream>

namespace cukiln {
namespace {

TEST(OwningStringView, OutlivesTheTextThatItWasMadeOf) {
  std::string text = "first";
  const TraceOptions options{.name = text};
  const builder::ModuleOptions module{.target = text.c_str()};
  const builder::Declaration declaration{std::string_view(text)};
  builder::Unchecked unchecked{{text.data(), 3}};
  unchecked.target = TraceOptions(options).name;
  struct Layer {
    char name[8] = "first";
  } layer;
  const TraceOptions of_an_array{.name = std::as_const(layer).name};
  text.assign("XXXXX");
  layer.name[0] = 'X';
  EXPECT_TRUE(of_an_array.name == "first");
  for (const OwningStringView& name :
       {options.name, module.target, declaration.name, unchecked.target}) {
    EXPECT_EQ(std::string(name), "first");
  }
  EXPECT_TRUE(unchecked.mnemonic == "fir");
}

TEST(OwningStringView, ServesWhereAStringViewDid) {
  static constexpr TraceOptions constant{.name = std::string_view("constant")};
  static_assert(constant.name.size() == 8 && constant.name.starts_with("con"));
  const std::string_view of_a_literal = TraceOptions{.name = "literal"}.name;
  std::ostringstream out;
  out << constant.name << ' ' << of_a_literal << ' ' << (out ? TraceOptions().name : of_a_literal);
  EXPECT_EQ(out.str(), "constant literal lambda");
}

}  // namespace
}  // namespace cukiln
