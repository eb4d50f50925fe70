#include <cukiln/owning_string_view.hpp>

#include <mutex>
#include <set>
#include <string>

#include "support/immortal.hpp"

std::string_view cukiln::detail::intern(std::string_view text) {
  static const Immortal<std::pair<std::mutex, std::set<std::string, std::less<>>>> pool;
  const std::lock_guard lock(pool->first);
  const auto found = pool->second.find(text);
  return found != pool->second.end() ? *found : *pool->second.emplace(text).first;
}
