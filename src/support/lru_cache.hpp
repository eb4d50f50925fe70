#pragma once

#include <list>
#include <map>
#include <vector>

#include "support/hash.hpp"

namespace cukiln {

/// A cache keyed by hash that evicts the least recently used values when their total cost exceeds
/// the capacity. The caller does the locking.
template <class Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if `key` is absent. A hit becomes the most recently used.
  Value* find(const Hash& key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  /// Inserts `value` unless `key` is present. Returns the evicted values, so that the caller can
  /// destroy them outside its lock.
  std::vector<Value> add(const Hash& key, Value value, std::size_t cost = 1) {
    std::vector<Value> evicted;
    if (find(key) != nullptr) return evicted;
    by_key_[key] = entries_.insert(entries_.begin(), {key, std::move(value), cost});
    for (total_ += cost; total_ > capacity_; erase(entries_.back().key)) {
      evicted.push_back(std::move(entries_.back().value));
    }
    return evicted;
  }

  /// The key must have a value.
  void erase(Hash key) {
    const auto entry = by_key_.extract(key).mapped();
    total_ -= entry->cost;
    entries_.erase(entry);
  }

 private:
  struct Entry {
    Hash key;
    Value value;
    std::size_t cost;
  };

  std::size_t capacity_;
  std::size_t total_ = 0;
  std::list<Entry> entries_;  // The most recently used is first.
  std::map<Hash, typename std::list<Entry>::iterator> by_key_;
};

}  // namespace cukiln
