// Streams, events and capture.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

CUDART_FUNCTION(cudaStreamCreate, CUstream* stream) { cuStreamCreate(stream, 0); }
CUDART_FORWARD(cudaStreamCreateWithFlags, cuStreamCreate, CUstream*, unsigned)
CUDART_FORWARD(cudaStreamCreateWithPriority, cuStreamCreateWithPriority, CUstream*, unsigned, int)
CUDART_FORWARD(cudaStreamDestroy, cuStreamDestroy, CUstream)
CUDART_FORWARD(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange, int*, int*)
CUDART_FORWARD(cudaStreamGetPriority, cuStreamGetPriority, CUstream, int*)
CUDART_FORWARD(cudaStreamGetFlags, cuStreamGetFlags, CUstream, unsigned*)
CUDART_FORWARD(cudaStreamGetId, cuStreamGetId, CUstream, unsigned long long*)
CUDART_FORWARD(cudaStreamGetDevice, cuStreamGetDevice, CUstream, int*)
CUDART_FORWARD(cudaStreamGetAttribute, cuStreamGetAttribute, CUstream, CUlaunchAttributeID,
               CUlaunchAttributeValue*)
CUDART_FORWARD(cudaStreamSetAttribute, cuStreamSetAttribute, CUstream, CUlaunchAttributeID,
               const CUlaunchAttributeValue*)
CUDART_FORWARD(cudaStreamCopyAttributes, cuStreamCopyAttributes, CUstream, CUstream)
CUDART_FORWARD(cudaStreamQuery, cuStreamQuery, CUstream)
CUDART_FORWARD(cudaStreamSynchronize, cuStreamSynchronize, CUstream)
CUDART_FORWARD(cudaStreamWaitEvent, cuStreamWaitEvent, CUstream, CUevent, unsigned)
CUDART_FORWARD(cudaStreamAddCallback, cuStreamAddCallback, CUstream,
               void (*)(CUstream, CUresult, void*), void*, unsigned)
CUDART_FORWARD(cudaLaunchHostFunc, cuLaunchHostFunc, CUstream, CUhostFn, void*)

CUDART_FUNCTION(cudaEventCreate, CUevent* event) { cuEventCreate(event, 0); }
CUDART_FORWARD(cudaEventCreateWithFlags, cuEventCreate, CUevent*, unsigned)
CUDART_FORWARD(cudaEventDestroy, cuEventDestroy, CUevent)
CUDART_FORWARD(cudaEventRecord, cuEventRecord, CUevent, CUstream)
CUDART_FORWARD(cudaEventRecordWithFlags, cuEventRecordWithFlags, CUevent, CUstream, unsigned)
CUDART_FORWARD(cudaEventQuery, cuEventQuery, CUevent)
CUDART_FORWARD(cudaEventSynchronize, cuEventSynchronize, CUevent)
CUDART_FORWARD(cudaEventElapsedTime, cuEventElapsedTime, float*, CUevent, CUevent)
CUDART_FORWARD(cudaIpcGetEventHandle, cuIpcGetEventHandle, CUipcEventHandle*, CUevent)
CUDART_FORWARD(cudaIpcOpenEventHandle, cuIpcOpenEventHandle, CUevent*, CUipcEventHandle)

CUDART_FORWARD(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode,
               CUstreamCaptureMode*)
CUDART_FORWARD(cudaStreamBeginCapture, cuStreamBeginCapture, CUstream, CUstreamCaptureMode)
CUDART_FORWARD(cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph, CUstream, CUgraph,
               const CUgraphNode*, const CUgraphEdgeData*, std::size_t, CUstreamCaptureMode)
CUDART_FORWARD(cudaStreamEndCapture, cuStreamEndCapture, CUstream, CUgraph*)
CUDART_FORWARD(cudaStreamIsCapturing, cuStreamIsCapturing, CUstream, CUstreamCaptureStatus*)

}  // namespace cukiln::shim
