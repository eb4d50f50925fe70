// from: 12.4
#include "put.cuh"
#include <cstdint>
#include <type_traits>
enum class Small : std::uint8_t {};
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> __device__ int kind(T) { return 1; }
template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0> __device__ int kind(T) { return 2; }
KERNEL {
  put(out, kind(n), kind(x), std::is_same_v<std::make_unsigned_t<std::int64_t>, unsigned long>);
  put(out, sizeof(std::common_type_t<int, float>), sizeof(std::underlying_type_t<Small>), std::extent_v<int[5]>);
  put(out, std::is_trivially_copyable_v<Small>, std::conjunction_v<std::true_type, std::is_void<int>>);
  put(out, std::is_same_v<std::decay_t<const int&>, std::conditional_t<true, int, char>>);
}
