// A mipmapped array, read by level and by gradient. Each level's texels are 256 times its number.
#include "show.cuh"

__global__ void by_level(float* out, cudaTextureObject_t texture, float first, float step) {
  out[threadIdx.x] = tex2DLod<float>(texture, 0.3f, 0.6f, first + step * threadIdx.x);
}

__global__ void by_gradient(float* out, cudaTextureObject_t texture) {
  const float step = (1 << threadIdx.x) / 32.0f;
  out[threadIdx.x] = tex2DGrad<float>(texture, 0.3f, 0.6f, {step, 0}, {0, step / 4});
  out[6] = tex2D<float>(texture, 0.3f, 0.6f);
}

int main() {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  cudaMipmappedArray_t& mipmap = resource.res.mipmap.mipmap;
  SHOW(cudaMallocMipmappedArray(&mipmap, &floats, make_cudaExtent(8, 6, 0), 9));
  cudaArray_t level;
  for (int n = 0; n < 4; ++n) {
    cudaExtent extent;
    MUST(cudaGetMipmappedArrayLevel(&level, mipmap, n));
    MUST(cudaArrayGetInfo(nullptr, &extent, nullptr, level));
    printf("%zu x %zu x %zu\n", extent.width, extent.height, extent.depth);
    float texels[48];
    for (float& texel : texels) texel = 256 * n;
    MUST(cudaMemcpy2DToArray(level, 0, 0, texels, 32, 4 * extent.width, extent.height,
                             cudaMemcpyDefault));
  }
  SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 4));

  float* results;
  MUST(cudaMalloc(&results, 256));
  cudaTextureDesc sampler{};
  sampler.normalizedCoords = 1;
  const auto show = [&](const char* label) {
    cudaTextureObject_t texture;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    by_level<<<1, 20>>>(results, texture, -0.5f, 0.25f);
    download(label, results, 20);
    by_level<<<1, 24>>>(results, texture, 1, 0.043f);
    download("  finely", results, 24);
    by_gradient<<<1, 6>>>(results, texture);
    download("  by gradient, and with neither", results, 7);
  };
  show("clamped to the first");
  sampler.maxMipmapLevelClamp = 8;
  show("nearest");
  sampler.mipmapFilterMode = sampler.filterMode = cudaFilterModeLinear;
  show("blended");
  sampler.disableTrilinearOptimization = 1;
  show("blended exactly");
  sampler.mipmapLevelBias = 0.5f;
  sampler.minMipmapLevelClamp = 0.25f;
  sampler.maxMipmapLevelClamp = 2.5f;
  show("biased and clamped");
  SHOW(cudaFreeMipmappedArray(mipmap));
}
