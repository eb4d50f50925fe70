// from: 12.4
#include "put.cuh"
#include <tuple>
KERNEL {
  const auto all = std::tuple_cat(std::make_tuple(n, x), std::tuple<char>('a'));
  const auto [a, b, c] = all;
  put(out, a, b, c, std::get<double>(all), std::tuple_size<decltype(all)>::value);
  put(out, sizeof(std::tuple_element_t<1, decltype(all)>), std::apply([](auto... v) { return (v + ...); }, all));
}
