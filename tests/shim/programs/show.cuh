// Prints calls with their statuses, for either API.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

inline const char* name_of(cudaError_t status) { return cudaGetErrorName(status); }

inline const char* name_of(CUresult status) {
  const char* name = "unknown";
  cuGetErrorName(status, &name);
  return name;
}

#define SHOW(...) (printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__)), fflush(stdout))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

/// For a call that must succeed.
#define MUST(...)                                        \
  do {                                                   \
    if (const auto status = (__VA_ARGS__)) {             \
      printf("%s: %s\n", #__VA_ARGS__, name_of(status)); \
      exit(1);                                           \
    }                                                    \
  } while (0)

template <class T>
void print(const char* label, const T* values, int count) {
  printf("%s:", label);
  for (int i = 0; i < count; ++i) printf(" %.9g", (double)values[i]);
  printf("\n");
}

/// Prints values that are in device memory.
template <class T>
void download(const char* label, const T* values, int count) {
  T copy[256];
  MUST(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyDeviceToHost));
  print(label, copy, count);
}
