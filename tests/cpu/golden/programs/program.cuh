#pragma once

// A program is a kernel that runs in 4 blocks of 128 threads. It reads 4,096 random words, and
// writes up to as many over zeros. Its results must not depend on the order in which threads run.

#define PROGRAM(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)

constexpr int blocks = 4;
constexpr int threads = 128;
constexpr int items = 8;  // For each thread.
constexpr int tile = threads * items;

__device__ inline int thread_number() { return blockIdx.x * threads + threadIdx.x; }

/// The thread's own words.
template <class Word>
__device__ Word* mine(Word* words) {
  return words + thread_number() * items;
}

/// The block's own words.
template <class Word>
__device__ Word* ours(Word* words) {
  return words + blockIdx.x * tile;
}

/// From -4 to 4.
__device__ inline float real(unsigned word) {
  return (int(word >> 8) - (1 << 23)) / float(1 << 21);
}
