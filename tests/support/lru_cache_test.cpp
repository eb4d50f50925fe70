#include "support/lru_cache.hpp"

#include <gmock/gmock.h>

namespace cukiln {
namespace {

using testing::ElementsAre;

TEST(LruCache, EvictsTheLeastRecentlyUsedUntilTheCostFits) {
  LruCache<char> cache(4);
  for (const char value : {'a', 'b', 'c', 'd'})
    EXPECT_THAT(cache.add(hash_of({&value, 1}), value), ElementsAre());
  EXPECT_EQ(*cache.find(hash_of("a")), 'a');
  EXPECT_THAT(cache.add(hash_of("b"), 'x'), ElementsAre());
  EXPECT_THAT(cache.add(hash_of("e"), 'e', 2), ElementsAre('c', 'd'));
  EXPECT_EQ(cache.find(hash_of("c")), nullptr);
  cache.erase(hash_of("e"));
  EXPECT_THAT(cache.add(hash_of("f"), 'f', 5), ElementsAre('a', 'b', 'f'));
}

}  // namespace
}  // namespace cukiln
