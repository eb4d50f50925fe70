// from: 12.6
#include "put.cuh"
#include <cub/cub.cuh>
#include <cstdint>
KERNEL {
  using Scan = cub::BlockScan<std::int64_t, 1>;
  using Sort = cub::BlockRadixSort<std::uint64_t, 1, 3>;
  __shared__ Scan::TempStorage storage;
  std::int64_t v[3] = {n, 2, 5};
  Scan(storage).InclusiveSum(v, v);
  put(out, v[2], sizeof(Sort::TempStorage) > 0);
}
