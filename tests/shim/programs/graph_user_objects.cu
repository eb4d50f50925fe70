// A user object lasts while the program, a graph, a clone or an executable graph refers to it.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

std::atomic<int> destroyed;
void destroy(void*) { ++destroyed; }

/// The destructor may run on another thread.
void report(int expected) {
  for (int i = 0; i < 500 && (i < 2 || destroyed < expected); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  printf("destroyed %d\n", destroyed.load());
}

int main() {
  cudaUserObject_t object;
  int resource;
  SHOW(cudaUserObjectCreate(&object, &resource, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, &resource, destroy, 0, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectCreate(&object, &resource, destroy, 1, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectRetain(object, 0));
  SHOW(cudaUserObjectRetain(object, 2));
  SHOW(cudaUserObjectRelease(object, 2));
  cudaGraph_t graph, clone;
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  report(0);
  SHOW(cudaGraphReleaseUserObject(graph, object));
  report(1);

  cudaUserObjectCreate(&object, &resource, destroy, 1, cudaUserObjectNoDestructorSync);
  SHOW(cudaGraphRetainUserObject(graph, object));
  SHOW(cudaUserObjectRelease(object));
  cudaGraphNode_t node;
  cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  cudaGraphClone(&clone, graph);
  cudaGraphDestroy(graph);
  report(1);
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, clone);
  cudaGraphDestroy(clone);
  cudaGraphLaunch(exec, nullptr);
  cudaDeviceSynchronize();
  report(1);
  cudaGraphExecDestroy(exec);
  cudaDeviceSynchronize();
  report(2);
}
