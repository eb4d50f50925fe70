// Managed memory with pointers in it, and advice, prefetches and attachments.
// exec: --check race,uninitialized
#include "show.cuh"

struct Node {
  Node* next;
  int value;
};

__global__ void sum_list(Node* node) {
  for (Node* next = node->next; next; next = next->next) node->value += next->value;
}

void describe(const char* label, const char* pages, size_t size) {
  int values[6] = {};
  void* data[] = {values, values + 1, values + 2, values + 3, values + 4};
  size_t sizes[] = {4, 4, 4, 4, 8};
  cudaMemRangeAttribute which[] = {
      cudaMemRangeAttributeReadMostly, cudaMemRangeAttributePreferredLocation,
      cudaMemRangeAttributePreferredLocationType, cudaMemRangeAttributeLastPrefetchLocation,
      cudaMemRangeAttributeAccessedBy};
  MUST(cudaMemRangeGetAttributes(data, sizes, which, 5, pages, size));
  print(label, values, 6);
}

int main() {
  Node* head = nullptr;
  for (int i = 1; i <= 4; ++i) {
    Node* node;
    MUST(cudaMallocManaged(&node, sizeof(Node)));
    *node = {head, i};
    head = node;
  }
  for (int round = 0; round < 2; ++round) {
    sum_list<<<1, 1>>>(head);
    MUST(cudaDeviceSynchronize());
    VALUE(head->value);
    head->next->value = 100;
  }

  constexpr size_t half = 2 << 20;
  char *pages, *device, *none = (char*)8;
  MUST(cudaMallocManaged(&pages, 2 * half));
  MUST(cudaMalloc(&device, 16));
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, host{cudaMemLocationTypeHost, 0};
  const cudaMemLocation absent{cudaMemLocationTypeDevice, 99}, nowhere{};
  describe("at first", pages, 2 * half);
  SHOW(cudaMemAdvise(pages, half, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(pages, 2 * half, cudaMemAdviseSetPreferredLocation, host));
  SHOW(cudaMemAdvise(pages + half, half, cudaMemAdviseSetPreferredLocation, gpu));
  SHOW(cudaMemAdvise(pages, 2 * half, cudaMemAdviseSetAccessedBy, gpu));
  SHOW(cudaMemPrefetchAsync(pages, half, gpu, 0));
  SHOW(cudaMemPrefetchAsync(pages + half, half, host, 0));
  MUST(cudaDeviceSynchronize());
  describe("first half", pages, half);
  describe("second half", pages + half, half);
  describe("whole", pages, 2 * half);
  SHOW(cudaMemAdvise(pages, half, cudaMemAdviseUnsetReadMostly, nowhere));
  SHOW(cudaMemAdvise(pages, half, cudaMemAdviseUnsetPreferredLocation, gpu));
  SHOW(cudaMemAdvise(pages, half, cudaMemAdviseUnsetAccessedBy, gpu));
  describe("unset", pages, half);

  int value[2];
  SHOW(cudaMemAdvise(device, 16, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(pages, 0, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(pages, 16, cudaMemAdviseSetPreferredLocation, absent));
  SHOW(cudaMemAdvise(pages, 16, (cudaMemoryAdvise)9, gpu));
  SHOW(cudaMemPrefetchAsync(device, 16, gpu, 0));
  SHOW(cudaMemPrefetchAsync(pages, 0, gpu, 0));
  SHOW(cudaMemPrefetchAsync(pages, 16, absent, 0));
  SHOW(cudaMemPrefetchAsync(pages, 16, nowhere, 0));
  SHOW(cudaMemPrefetchAsync(pages, 16, gpu, 1));
  SHOW(cudaMemRangeGetAttribute(value, 8, cudaMemRangeAttributeReadMostly, pages, 16));
  SHOW(cudaMemRangeGetAttribute(value, 4, cudaMemRangeAttributeReadMostly, device, 16));
  SHOW(cudaMallocManaged(&none, 0));
  VALUE(none == nullptr);
  SHOW(cudaMallocManaged(&none, 16, cudaMemAttachSingle));

  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  SHOW(cudaStreamAttachMemAsync(stream, pages));
  SHOW(cudaStreamAttachMemAsync(stream, pages, 2 * half, cudaMemAttachHost));
  SHOW(cudaStreamAttachMemAsync(stream, pages, 16, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(stream, pages + 16, 0, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(nullptr, pages, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(stream, device));
  SHOW(cudaFree(pages));
}
