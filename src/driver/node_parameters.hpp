// The union in CUgraphNodeParams, of which the list names only the member `conditional`.
#pragma once

#include <cstring>

#include "driver/api.hpp"

namespace cukiln::driver {

inline constexpr std::size_t node_union_offset = offsetof(CUgraphNodeParams, conditional);

/// The member for a memset node.
struct FillInContext {
  CUDA_MEMSET_NODE_PARAMS fill;
  CUcontext context;
};

template <class Member>
Member member_of(const CUgraphNodeParams& node) {
  Member member;
  std::memcpy(&member, reinterpret_cast<const char*>(&node) + node_union_offset, sizeof(Member));
  return member;
}

void set_member(CUgraphNodeParams& node, const auto& member) {
  std::memcpy(reinterpret_cast<char*>(&node) + node_union_offset, &member, sizeof member);
}

}  // namespace cukiln::driver
