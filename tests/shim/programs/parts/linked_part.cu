// The other translation unit of code_linked.cu.
__device__ int offset = 100;
__constant__ int factors[2] = {2, 3};
__managed__ int calls;
static __device__ int own = 20;

__device__ int scaled(int value) {
  atomicAdd(&calls, 1);
  return value * factors[value % 2] + own;
}

__global__ void add_offset(int* values) { values[threadIdx.x] += offset; }
