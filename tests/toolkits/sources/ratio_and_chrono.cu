// from: 12.4
#include "put.cuh"
#include <chrono>
#include <ratio>
KERNEL {
  using Sum = std::ratio_add<std::milli, std::ratio<1, 3>>;
  put(out, Sum::num, Sum::den, std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::seconds(n)).count());
}
