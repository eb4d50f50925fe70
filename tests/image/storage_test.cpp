#include <cukiln/image.hpp>

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace cukiln {
namespace {

constexpr const char* first_version = "image/data/version1.ckimage";
constexpr const char* second_version = "image/data/version2.ckimage";

TEST(SavedImage, OfTheFirstVersionOpensWhole) {
  const Image image = Image::load(first_version);
  EXPECT_EQ(image.target().name(), "sm_80");
  EXPECT_TRUE(image.is_relocatable());
  EXPECT_TRUE(as_text(image.cubin()).starts_with("\177ELF"));
  ASSERT_EQ(image.ptx().size(), 1U);
  EXPECT_EQ(image.ptx()[0].name, "sample.cu");
  EXPECT_TRUE(test::has_all(std::string(image.ptx()[0].text), {".entry plain", "_Z5twicei"}));
  EXPECT_EQ(to_string(image.kernel("plain")), "plain(int*, char, double)");
  const Signature& scale = image.kernel("scale<float>");
  EXPECT_EQ(scale.symbol, "_ZN4demo5scaleIfEEvPT_PKS1_i");
  EXPECT_EQ(scale.parameters[1].element, type_of<float>);
  EXPECT_TRUE(scale.parameters[1].is_const);
}

TEST(SavedImage, IsWrittenAsTheCurrentVersionsSampleWas) {
  EXPECT_EQ(as_text(Image::load(second_version).bytes()), read_file(second_version));
}

TEST(SavedImage, OfTheSecondVersionKeepsItsRefusalsAndClusters) {
  const Image image = Image::load(second_version);
  EXPECT_ERROR(BuildError, image.kernel("refused"), "absent", "version2.ptx:6");
  EXPECT_EQ(image.kernel("clustered").grid_cluster, (std::array{2U, 1U, 1U}));
}

TEST(SavedImage, OfTheFirstVersionGainsWhatItsCodeTells) {
  const Signature kernel = Image::load("image/data/version1_sm_90.ckimage").kernel("clustered");
  EXPECT_EQ(kernel.grid_cluster, (std::array{2U, 1U, 1U}));
  EXPECT_EQ(kernel.shared_bytes, 256U);
}

TEST(SavedImage, RefusesAChangeToAnyByte) {
  const std::string whole = read_file(first_version);
  for (std::size_t at = 0; at < whole.size(); at += at < 64 ? 1 : 101) {
    std::string bytes = whole;
    bytes[at] ^= 1;
    EXPECT_THROW(Image::from_bytes(as_span(bytes)), InputError) << "byte " << at;
  }
}

TEST(SavedImage, OfALaterVersionAsksForALaterRelease) {
  std::string bytes = read_file(first_version);
  bytes[8] = 99;
  EXPECT_ERROR(InputError, Image::from_bytes(as_span(bytes)), "version 99", "newer cukiln");
}

}  // namespace
}  // namespace cukiln
