// Textures over each kind of resource, surfaces, and their descriptions.
#include "show.cuh"

enum Shape { fetch, plane, volume, layers, cube };

__global__ void sample(float* out, cudaTextureObject_t texture, Shape shape) {
  const int i = threadIdx.x;
  const float x = 0.75f * i - 0.5f;
  if (shape == fetch) out[i] = tex1Dfetch<float>(texture, 9 * i);
  if (shape == plane) out[i] = tex2D<float>(texture, x, 1.25f);
  if (shape == volume) out[i] = tex3D<float>(texture, x, 1, 0.5f * i);
  if (shape == layers) out[i] = tex2DLayered<float>(texture, x, 1, i);
  if (shape == cube) out[i] = texCubemap<float>(texture, i - 2.5f, 1.25f, 0.5f);
}

__global__ void negate(cudaSurfaceObject_t surface) {
  surf2Dwrite(-surf2Dread<float>(surface, 4 * threadIdx.x, 1), surface, 4 * threadIdx.x, 1);
}

float host[96], *results;

cudaTextureObject_t show(const char* label, Shape shape, const cudaResourceDesc& resource,
                         const cudaTextureDesc& sampler,
                         const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampler, view));
  sample<<<1, 6>>>(results, texture, shape);
  download(label, results, 6);
  return texture;
}

cudaResourceDesc filled(cudaExtent extent, unsigned flags,
                        cudaChannelFormatDesc channels = cudaCreateChannelDesc<float>()) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  MUST(cudaMalloc3DArray(&resource.res.array.array, &channels, extent, flags));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, 4);
  copy.dstArray = resource.res.array.array;
  copy.extent = {extent.width, extent.height, extent.depth ? extent.depth : 1};
  copy.kind = cudaMemcpyHostToDevice;
  MUST(cudaMemcpy3D(&copy));
  return resource;
}

int main() {
  for (int i = 0; i < 96; ++i) host[i] = i;
  float* device;
  MUST(cudaMalloc(&results, 24));
  MUST(cudaMalloc(&device, sizeof host));
  MUST(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
  cudaTextureDesc nearest{}, linear{};
  linear.filterMode = cudaFilterModeLinear;
  linear.addressMode[0] = cudaAddressModeBorder;
  linear.borderColor[0] = 64;

  cudaResourceDesc line{cudaResourceTypeLinear}, rows{cudaResourceTypePitch2D}, found;
  line.res.linear = {device, cudaCreateChannelDesc<float>(), 128};
  rows.res.pitch2D = {device, cudaCreateChannelDesc<float>(), 3, 4, 32};
  show("linear memory", fetch, line, nearest);
  cudaTextureObject_t texture = show("rows", plane, rows, linear);
  SHOW(cudaGetTextureObjectResourceDesc(&found, texture));
  VALUE(found.res.pitch2D.devPtr == device && found.res.pitch2D.desc.x == 32);
  cudaTextureDesc sampler;
  SHOW(cudaGetTextureObjectTextureDesc(&sampler, texture));
  printf("%d %d %d\n", sampler.addressMode[0], sampler.filterMode, sampler.readMode);
  cudaResourceViewDesc view;
  SHOW(cudaGetTextureObjectResourceViewDesc(&view, texture));
  SHOW(cudaDestroyTextureObject(texture));

  const cudaResourceDesc image = filled({4, 4, 0}, cudaArraySurfaceLoadStore);
  const cudaResourceDesc stack = filled({4, 4, 6}, cudaArrayLayered);
  const cudaResourceDesc bytes = filled({4, 4, 0}, 0, cudaCreateChannelDesc<uchar4>());
  const cudaResourceDesc words = filled({4, 4, 0}, 0, cudaCreateChannelDesc<int>());
  cudaSurfaceObject_t surface;
  SHOW(cudaCreateSurfaceObject(&surface, &image));
  negate<<<1, 4>>>(surface);
  show("array", plane, image, nearest);
  SHOW(cudaGetSurfaceObjectResourceDesc(&found, surface));
  VALUE(found.res.array.array == image.res.array.array);
  SHOW(cudaDestroySurfaceObject(surface));
  show("volume", volume, filled({4, 4, 3}, 0), linear);
  show("layers", layers, stack, linear);
  show("cubemap", cube, filled({4, 4, 6}, cudaArrayCubemap), nearest);
  view = {cudaResViewFormatFloat1, 4, 4, 6, 0, 0, 2, 4};
  texture = show("some layers", layers, stack, nearest, &view);
  SHOW(cudaGetTextureObjectResourceViewDesc(&view, texture));
  VALUE(view.lastLayer);
  view = {cudaResViewFormatFloat1, 4, 4};
  show("integers as floats", plane, words, nearest, &view);

  cudaTextureDesc normalized{};
  normalized.readMode = cudaReadModeNormalizedFloat;
  SHOW(cudaCreateTextureObject(&texture, &bytes, &normalized, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &words, &normalized, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &image, &normalized, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &bytes, &linear, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &rows, &nearest, &view));
  SHOW(cudaCreateTextureObject(&texture, nullptr, &nearest, nullptr));
  rows.res.pitch2D.pitchInBytes = 12;
  SHOW(cudaCreateTextureObject(&texture, &rows, &nearest, nullptr));
  line.res.linear.desc = cudaCreateChannelDesc<int>();
  SHOW(cudaCreateTextureObject(&texture, &line, &linear, nullptr));
  line.res.linear.devPtr = device + 1;
  SHOW(cudaCreateTextureObject(&texture, &line, &nearest, nullptr));
  SHOW(cudaCreateSurfaceObject(&surface, &line));
  SHOW(cudaCreateSurfaceObject(&surface, &words));
  SHOW(cudaDestroyTextureObject(0));
}
