#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cpu/checks/doubt.hpp"
#include "cpu/checks/history.hpp"
#include "cpu/memory/layout.hpp"
#include "cpu/memory/pool.hpp"

namespace cukiln::cpu {

class Context;

/// Bytes of a reservation that have memory behind them.
struct MappedRange {
  std::size_t offset = 0;
  std::size_t size = 0;
  Rights rights;

  std::size_t end() const { return offset + size; }
};

/// What a program has said of some managed pages. All pages are the host's, so only queries use it.
struct PageAdvice {
  bool is_read_mostly = false;
  CUmemLocation preferred{}, last_prefetch{};
  std::uint64_t accessors = 0;  ///< A bit for the host, then one for each device.
};

/// An allocation of global memory. The record outlives the memory, to report use after free.
struct Allocation {
  /// A `texture` holds what the handle of a texture or of a surface stands for.
  enum class Kind : std::uint8_t {
    buffer,
    pinned,
    managed,
    mapped,  ///< The program's own memory, under a device address.
    variable,
    heap,
    array,
    registered,  ///< The program's own memory, at its own address.
    imported,    ///< Another process's.
    reserved,    ///< A range of addresses, whose `size` ends with the last of its `ranges`.
    graph,       ///< A memory node's, which may come back to life after it is freed.
    texture,
    runtime
  };

  Kind kind = Kind::buffer;
  const Context* owner = nullptr;  ///< Null for a reservation, which outlasts any context.
  std::weak_ptr<Context> context;  ///< The same, for those who would use it.
  CUdevice device = 0;
  std::uint64_t id = 0;  ///< Never used again.
  std::string name;      ///< Only for a variable.
  std::shared_ptr<Pool> pool;
  Address begin = 0;
  std::size_t size = 0;
  std::byte* bytes = nullptr;
  std::vector<MappedRange> ranges;  ///< In order. Only for a reservation.
  Definedness* defined = nullptr;   ///< Null unless uninitialised reads are checked.
  mutable std::atomic<History*> history = nullptr;  ///< Null unless races are checked.
  std::atomic<bool> is_freed = false;

  // What a program may set, and read back.
  mutable std::atomic<unsigned> host_flags = 0;
  mutable std::atomic<bool> has_synchronous_operations = false;
  mutable std::map<std::size_t, PageAdvice> advice;  ///< By the first page that each applies to.

  /// Whether its device address equals its host address.
  bool is_on_host() const {
    return kind == Kind::pinned || kind == Kind::managed || kind == Kind::registered;
  }
  /// How many bytes it has from `address` on, with no gap, or had until it was freed.
  std::size_t bytes_from(Address address) const {
    if (address - begin > size) return 0;
    return kind == Kind::reserved ? mapped_from(address - begin) : size - (address - begin);
  }
  bool spans(Address address, std::size_t length) const {
    return address - begin <= size && length <= bytes_from(address);
  }
  bool holds(Address address, std::size_t length) const {
    return !is_freed && spans(address, length);
  }
  /// Whether the kernels of `user` may reach it. A reservation's ranges have rights of their own.
  bool admits(Context& user) const { return owner == &user || is_on_host() || admits_other(user); }
  /// The most of a reservation around `address` to which `user` has the same access throughout.
  /// Empty if it has none.
  MappedRange range_for(CUdevice user, Address address) const;

 private:
  bool admits_other(Context& user) const;
  std::size_t mapped_from(std::size_t offset) const;
};

}  // namespace cukiln::cpu
