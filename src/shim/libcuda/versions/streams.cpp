// Other versions of the functions for streams, events and graphs.

#include "shim/libcuda/version.hpp"

struct CUgreenCtx_st;

namespace cukiln::shim {

CUDA_VERSION_OF(cuStreamDestroy, CUstream stream) { cuStreamDestroy(stream); }

CUDA_VERSION_OF(cuEventDestroy, CUevent event) { cuEventDestroy(event); }

// There are no green contexts.
CUDA_VERSION_OF(cuStreamGetCtx_v2, CUstream stream, CUcontext* context,
                CUgreenCtx_st** green_context) {
  cuStreamGetCtx(stream, context);
  if (green_context) *green_context = nullptr;
}

CUDA_VERSION_OF(cuStreamGetCaptureInfo, CUstream stream, CUstreamCaptureStatus* status,
                std::uint64_t* id) {
  cuStreamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr);
}

CUDA_VERSION_OF(cuGraphAddDependencies, CUgraph graph, const CUgraphNode* from,
                const CUgraphNode* to, std::size_t count) {
  cuGraphAddDependencies(graph, from, to, nullptr, count);
}

CUDA_VERSION_OF(cuGraphInstantiate_v2, CUgraphExec* exec, CUgraph graph, CUgraphNode* failed,
                char* log, std::size_t log_size) {
  if (log && log_size > 0) *log = 0;
  CUDA_GRAPH_INSTANTIATE_PARAMS outcome{};
  const CUresult status = raw::cuGraphInstantiateWithParams(exec, graph, &outcome);
  if (failed) *failed = outcome.hErrNode_out;
  check(status);
}

}  // namespace cukiln::shim
