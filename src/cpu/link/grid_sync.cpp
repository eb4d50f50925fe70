#include "cpu/link/grid_sync.hpp"

#include <algorithm>

#include "cpu/link/linked.hpp"

namespace cukiln::cpu {
namespace {

// The handle is the grid's workspace, which only a cooperative launch has. Its second word is the
// barrier of cooperative groups: the blocks' arrivals add up to a flip of the top bit.
constexpr std::string_view grid_sync_ptx = R"(.version 7.0
.target sm_70
.address_size 64

.weak .func (.reg .b64 %handle) cudaCGGetIntrinsicHandle(.reg .b32 %scope) {
  .reg .b32 %high, %low;
  mov.u32 %high, %envreg1;
  mov.u32 %low, %envreg2;
  mov.b64 %handle, {%low, %high};
  ret;
}

.weak .func (.reg .b32 %status) cudaCGSynchronize(.reg .b64 %handle, .reg .b32 %flags) {
  .reg .b32 %x, %y, %z, %share, %before, %now;
  .reg .pred %p;
  barrier.sync 0;
  mov.u32 %x, %tid.x;
  mov.u32 %y, %tid.y;
  mov.u32 %z, %tid.z;
  lop3.b32 %x, %x, %y, %z, 0xFE;
  setp.ne.u32 %p, %x, 0;
  @%p bra passed;

  mov.u32 %x, %nctaid.x;
  mov.u32 %y, %nctaid.y;
  mov.u32 %z, %nctaid.z;
  mul.lo.u32 %x, %x, %y;
  mul.lo.u32 %x, %x, %z;
  sub.u32 %share, 0x80000001, %x;
  mov.u32 %x, %ctaid.x;
  mov.u32 %y, %ctaid.y;
  mov.u32 %z, %ctaid.z;
  lop3.b32 %x, %x, %y, %z, 0xFE;
  setp.ne.u32 %p, %x, 0;
  @%p mov.u32 %share, 1;
  atom.release.gpu.global.add.u32 %before, [%handle+4], %share;
waiting:
  ld.acquire.gpu.global.u32 %now, [%handle+4];
  xor.b32 %now, %now, %before;
  setp.ge.s32 %p, %now, 0;
  @%p bra waiting;
passed:
  barrier.sync 0;
  mov.u32 %status, 0;
  ret;
}
)";

}  // namespace

std::vector<ptx::Module> with_grid_sync(std::vector<ptx::Module> units) {
  const auto names_it = [](const ptx::Module& unit) {
    return std::ranges::any_of(unit.functions, [](const ptx::Function& function) {
      return function.name == "cudaCGGetIntrinsicHandle" || function.name == "cudaCGSynchronize";
    });
  };
  if (std::ranges::any_of(units, names_it))
    units.push_back(read_unit(grid_sync_ptx, "grid_sync.ptx"));
  return units;
}

}  // namespace cukiln::cpu
