// from: 12.6
// flags: -std=c++20
#include "put.cuh"
#include <algorithm>
KERNEL {
  int v[] = {1, 3, n, 9, 12}, w[5];
  put(out, *std::lower_bound(v, v + 5, 4), std::find(v, v + 5, 9) - v, *std::max_element(v, v + 5));
  put(out, std::count_if(v, v + 5, [](int i) { return i % 2; }), std::max({1, n, 3}), std::minmax(n, n).first);
  std::transform(v, v + 5, w, [](int i) { return 2 * i; });
  std::reverse(w, w + 5);
  put(out, w[0], w[4], std::is_sorted(v, v + 5), std::all_of(v, v + 5, [](int i) { return i > 0; }));
}
