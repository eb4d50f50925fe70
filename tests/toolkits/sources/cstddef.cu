// from: 12.4
#include "put.cuh"
#include <cstddef>
struct Record { char c; double d; short s[3]; };
KERNEL {
  put(out, offsetof(Record, d), offsetof(Record, s[2]), sizeof(std::ptrdiff_t), sizeof(std::nullptr_t));
  put(out, std::to_integer<int>(std::byte(n) << 2), sizeof(std::size_t));
}
