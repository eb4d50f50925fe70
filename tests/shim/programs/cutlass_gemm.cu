// CUTLASS's sm_90 gemm through its host adapter: TMA, wgmma, warp specialisation and clusters.
// needs: cutlass
// nvcc: -gencode=arch=compute_90a,code=compute_90a --expt-relaxed-constexpr -DNDEBUG
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include "show.cuh"

namespace arch = cutlass::arch;
namespace epilogue = cutlass::epilogue::collective;
namespace mainloop = cutlass::gemm::collective;
using Half = cutlass::half_t;
using Rows = cutlass::layout::RowMajor;
using Tile = cute::Shape<cute::_128, cute::_64, cute::_64>;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using Epilogue = epilogue::CollectiveBuilder<
    arch::Sm90, arch::OpClassTensorOp, Tile, Cluster, epilogue::EpilogueTileAuto, float, float,
    float, Rows, 4, float, Rows, 4, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using Mainloop =
    mainloop::CollectiveBuilder<arch::Sm90, arch::OpClassTensorOp, Half, Rows, 8, Half,
                                cutlass::layout::ColumnMajor, 8, float, Tile, Cluster,
                                mainloop::StageCount<3>,
                                cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Mainloop, Epilogue>>;

int main() {
  constexpr int m = 200, n = 72, k = 136;
  Half *a, *b;
  float* d;
  MUST(cudaMallocManaged(&a, m * k * sizeof(Half)));
  MUST(cudaMallocManaged(&b, n * k * sizeof(Half)));
  MUST(cudaMallocManaged(&d, m * n * sizeof(float)));
  for (int i = 0; i < m * k; ++i) a[i] = Half(i % 7 - 3);
  for (int i = 0; i < n * k; ++i) b[i] = Half(i % 5 - 1);
  for (int i = 0; i < m * n; ++i) d[i] = i % 3;

  const auto rows_of = [](int64_t length) {
    return cute::make_stride(length, cute::_1{}, int64_t{0});
  };
  const Gemm::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                  {m, n, k},
                                  {a, rows_of(k), b, rows_of(k)},
                                  {{2, 1}, d, rows_of(n), d, rows_of(n)}};
  Gemm gemm;
  puts(cutlassGetStatusString(gemm.can_implement(arguments)));
  puts(cutlassGetStatusString(gemm(arguments)));
  SHOW(cudaDeviceSynchronize());

  int wrong = 0;
  for (int i = 0; i < m * n; ++i) {
    int sum = 0;
    for (int j = 0; j < k; ++j) sum += ((i / n * k + j) % 7 - 3) * ((i % n * k + j) % 5 - 1);
    wrong += d[i] != 2 * sum + i % 3;
  }
  VALUE(wrong);
  print("last", d + m * n - 4, 4);
}
