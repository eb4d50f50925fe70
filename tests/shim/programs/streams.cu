// Streams: flags, priorities, ids and attributes, and the errors of their misuse.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

int main() {
  int least = 9, greatest = 9, number = 9;
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  printf("priorities %d to %d\n", least, greatest);
  cudaStream_t plain, urgent, other;
  SHOW(cudaStreamCreate(&plain));
  SHOW(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -100));
  SHOW(cudaStreamCreateWithFlags(&other, 2));
  SHOW(cudaStreamCreate(nullptr));
  unsigned long long ids[5];
  int count = 0;
  for (cudaStream_t stream : {plain, urgent, cudaStreamLegacy, cudaStreamPerThread, cudaStream_t{}}) {
    unsigned flags = 9;
    int device = 9;
    cudaStreamGetFlags(stream, &flags);
    cudaStreamGetPriority(stream, &number);
    cudaStreamGetDevice(stream, &device);
    cudaStreamGetId(stream, &ids[count++]);
    printf("flags %u, priority %d, device %d, %s\n", flags, number, device,
           cudaGetErrorName(cudaStreamQuery(stream)));
  }
  printf("same ids: %d %d %d\n", ids[0] == ids[1], ids[2] == ids[3], ids[2] == ids[4]);
  cudaStreamGetId(cudaStreamPerThread, &ids[0]);
  printf("the thread's stream keeps its id: %d\n", ids[0] == ids[3]);
  SHOW(cudaStreamGetFlags(plain, nullptr));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));

  void* data;
  cudaMalloc(&data, 4096);
  cudaStreamAttrValue value{}, read{};
  SHOW(cudaStreamGetAttribute(plain, cudaStreamAttributeSynchronizationPolicy, &read));
  printf("policy %d\n", read.syncPolicy);
  SHOW(cudaStreamGetAttribute(plain, cudaStreamAttributeMemSyncDomainMap, &read));
  printf("domains %d %d\n", read.memSyncDomainMap.default_, read.memSyncDomainMap.remote);
  value.accessPolicyWindow = {data, 4096, 0.5f, cudaAccessPropertyPersisting,
                              cudaAccessPropertyStreaming};
  SHOW(cudaStreamSetAttribute(urgent, cudaStreamAttributeAccessPolicyWindow, &value));
  SHOW(cudaStreamCopyAttributes(plain, urgent));
  SHOW(cudaStreamGetAttribute(plain, cudaStreamAttributeAccessPolicyWindow, &read));
  const cudaAccessPolicyWindow window = read.accessPolicyWindow;
  printf("window %d %zu %g %d %d\n", window.base_ptr == data, window.num_bytes, window.hitRatio,
         window.hitProp, window.missProp);
  cudaStreamGetPriority(plain, &number);
  printf("priority after the copy %d\n", number);
  value.accessPolicyWindow.hitRatio = 2;
  SHOW(cudaStreamSetAttribute(plain, cudaStreamAttributeAccessPolicyWindow, &value));
  value.priority = -2;
  SHOW(cudaStreamSetAttribute(plain, cudaStreamAttributePriority, &value));
  cudaStreamGetPriority(plain, &number);
  printf("priority %d\n", number);
  SHOW(cudaStreamSetAttribute(plain, cudaLaunchAttributeCooperative, &value));
  SHOW(cudaStreamDestroy(plain));
}
