// NVRTC has memcpy and memset built in. The others are templates, so that the user's own win.

namespace std {

using ::memcpy;
using ::memset;
using ::size_t;

template <class = void>
__device__ void* memmove(void* __to, const void* __from, size_t __size) {
  char* const __out = static_cast<char*>(__to);
  const char* const __in = static_cast<const char*>(__from);
  for (size_t __i = 0; __i < __size; ++__i) {
    const size_t __at = __out < __in ? __i : __size - 1 - __i;
    __out[__at] = __in[__at];
  }
  return __to;
}

template <class = void>
__device__ int memcmp(const void* __left, const void* __right, size_t __size) {
  const unsigned char* const __a = static_cast<const unsigned char*>(__left);
  const unsigned char* const __b = static_cast<const unsigned char*>(__right);
  for (size_t __i = 0; __i < __size; ++__i) {
    if (__a[__i] != __b[__i]) return __a[__i] - __b[__i];
  }
  return 0;
}

template <class = void>
__device__ size_t strlen(const char* __text) {
  size_t __size = 0;
  while (__text[__size] != 0) ++__size;
  return __size;
}

}  // namespace std
