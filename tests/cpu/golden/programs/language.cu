// C++ that compilers translate in different ways. compiled/ has it from nvcc and clang too.

#include "program.cuh"

struct Shape {
  __device__ virtual unsigned area() const { return 0; }
};
struct Square : Shape {
  __device__ explicit Square(unsigned side) : side(side) {}
  __device__ unsigned area() const override { return side * side; }
  unsigned side;
};
struct Triangle : Shape {
  __device__ Triangle(unsigned short base, unsigned char height) : base(base), height(height) {}
  __device__ unsigned area() const override { return base * height / 2; }
  unsigned short base;
  unsigned char height;
};

__device__ __noinline__ unsigned area_of(const Shape& shape) { return shape.area(); }

__device__ __noinline__ unsigned partitions(int total, int largest) {
  if (total <= 0 || largest == 0) return total == 0;
  return partitions(total - largest, largest) + partitions(total, largest - 1);
}

__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned mirrored(unsigned x) { return ~x >> 3; }
__device__ unsigned (*operations[])(unsigned) = {twice, mirrored, twice};

PROGRAM(calls) {
  const unsigned word = mine(in)[0];
  const Square square(word);
  const Triangle triangle(word >> 4, word >> 20);
  mine(out)[0] = area_of(word % 2 ? static_cast<const Shape&>(square) : triangle);
  mine(out)[1] = partitions(word % 4, 3);
  mine(out)[2] = operations[word % 3](word);
}

struct Mixed {
  signed char tag;
  double weight;
  short parts[3];
  bool is_set;
};

__device__ __noinline__ Mixed changed(Mixed mixed, signed char step, unsigned which) {
  mixed.tag += step;
  mixed.weight /= step | 1;
  mixed.parts[which] -= mixed.tag;
  mixed.is_set = !mixed.is_set;
  return mixed;
}

PROGRAM(structures) {
  const unsigned word = mine(in)[0];
  const Mixed mixed =
      changed({(signed char)word, double(word), {1, -2, 3}, word % 2 == 0}, word >> 8, word % 3);
  mine(out)[0] = mixed.tag + mixed.is_set;
  mine(out)[1] = (long long)(mixed.weight * 64);
  mine(out)[2] = mixed.parts[word / 3 % 3];
}

__constant__ short primes[] = {2, 3, 5, -7, 11};
__device__ short squares[] = {0, 1, 4, -9, 16};
__device__ short* from_second_square = squares + 1;

__device__ __noinline__ int sum_of_two(const short* values) { return values[0] + values[1]; }

PROGRAM(spaces) {
  __shared__ short common[threads];
  short own[items];
  for (int i = 0; i < items; ++i) own[i] = mine(in)[i];
  common[threadIdx.x] = own[0];
  __syncthreads();
  const unsigned word = mine(in)[1];
  const short* const places[] = {primes, from_second_square, common + word % 100, own};
  mine(out)[0] = sum_of_two(places[word % 4] + word / 4 % 3);
  mine(out)[1] = "generic addresses"[word % 17];
}

PROGRAM(branches) {
  unsigned word = mine(in)[0];
  for (int step = 0; step < 40; ++step) {
    switch (word % 11) {
      case 0: word = word / 11 + 12345; continue;
      case 1: word ^= word << 7; [[fallthrough]];
      case 2: word += 77; break;
      case 3:
        while (word % 4 != 0) word = word * 5 + 1;
        break;
      case 4: word = -word; break;
      case 5:
        if (word % 7 == 0) return;
        break;
      case 6: goto done;
      default: word = word * 69069 + step;
    }
    mine(out)[step % 7] += word;
  }
done:
  mine(out)[7] = word;
}

PROGRAM(wide_integers) {
  const long long a = (unsigned long long)mine(in)[0] << 32 | mine(in)[1];
  const int b = mine(in)[2] | 2;
  mine(out)[0] = a / b;
  mine(out)[1] = a % 1000003;
  mine(out)[2] = (unsigned long long)a / 10 >> (b & 31);
  mine(out)[3] = __builtin_bit_cast(unsigned, float(a) / float(b));
  mine(out)[4] = short(a) / (signed char)b;
}

PROGRAM(heap) {
  const int count = 1 + mine(in)[0] % items;
  unsigned* const words = static_cast<unsigned*>(malloc(count * sizeof(unsigned)));
  for (int i = 0; i < count; ++i) words[i] = mine(in)[i];
  mine(out)[0] = words[mine(in)[1] % count];
  free(words);
}
