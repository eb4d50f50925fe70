// The attributes of streams and of kernel nodes. Those that only tune a GPU are kept and given
// back.

#include <algorithm>

#include "cpu/api/streams/graphs.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {
namespace {

bool is_for_both(CUlaunchAttributeID id) {
  return id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW || id == CU_LAUNCH_ATTRIBUTE_PRIORITY ||
         id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP || id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN;
}

bool is_for_streams(CUlaunchAttributeID id) {
  return is_for_both(id) || id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY;
}

bool is_for_nodes(CUlaunchAttributeID id) {
  return is_for_both(id) || id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
         id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
         id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE ||
         id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
}

CUlaunchAttributeValue value_in(const LaunchAttributes& attributes, CUlaunchAttributeID id) {
  if (const auto found = attributes.find(id); found != attributes.end()) return found->second;
  CUlaunchAttributeValue initial{};
  if (id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY)
    initial.syncPolicy = static_cast<CUsynchronizationPolicy>(-1);  // The context's, as on a GPU.
  if (id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP) initial.memSyncDomainMap.remote = 1;
  return initial;
}

/// The value as it is kept.
CUlaunchAttributeValue checked(CUlaunchAttributeID id, const CUlaunchAttributeValue* given) {
  CUlaunchAttributeValue value = out(given);
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
    value.priority = std::clamp(value.priority, most_urgent_priority, 0);
  if (id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY)
    require(value.syncPolicy >= CU_SYNC_POLICY_AUTO &&
            value.syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC);
  if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW) {
    const auto& window = value.accessPolicyWindow;
    require(window.hitRatio >= 0 && window.hitRatio <= 1 &&
            window.hitProp <= CU_ACCESS_PROPERTY_PERSISTING &&
            window.missProp < CU_ACCESS_PROPERTY_PERSISTING);
  }
  return value;
}

LaunchAttributes attributes_of(const BoundStream& bound) {
  LaunchAttributes attributes = bound.context->attributes_of(bound.stream.get());
  if (bound.stream && bound.stream->priority != 0)
    attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority = bound.stream->priority;
  return attributes;
}

void set_attributes(const BoundStream& bound, LaunchAttributes attributes) {
  if (bound.stream)
    bound.stream->priority = value_in(attributes, CU_LAUNCH_ATTRIBUTE_PRIORITY).priority;
  bound.context->set_attributes(bound.stream.get(), std::move(attributes));
}

void set_attributes(KernelWork& kernel, LaunchAttributes attributes) {
  Launch launch = kernel.launch;
  launch.is_cooperative = false;
  launch.asked_cluster.reset();
  for (const auto& [id, value] : attributes) apply_attribute(launch, id, value);
  launch.priority = value_in(attributes, CU_LAUNCH_ATTRIBUTE_PRIORITY).priority;
  require_success(launch.validate());
  kernel.launch = std::move(launch);
  kernel.attributes = std::move(attributes);
}

}  // namespace

void inherit_attributes(NodeWork& changed, const NodeWork& earlier) {
  require(type_of(changed) == type_of(earlier));
  if (auto* kernel = std::get_if<KernelWork>(&changed))
    set_attributes(*kernel, std::get<KernelWork>(earlier).attributes);
}

void set_captured_attributes(KernelWork& kernel, const BoundStream& bound,
                             std::span<const CUlaunchAttribute> attributes) {
  kernel.attributes = attributes_of(bound);
  for (const auto& [id, value] : attributes) kernel.attributes[id] = value;
  if (kernel.launch.is_cooperative)
    kernel.attributes[CU_LAUNCH_ATTRIBUTE_COOPERATIVE].cooperative = 1;
}

void cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID id, CUlaunchAttributeValue* value) {
  const BoundStream bound = BoundStream::of(handle);
  require(is_for_streams(id));
  out(value) = value_in(attributes_of(bound), id);
}

void cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID id,
                          const CUlaunchAttributeValue* value) {
  const BoundStream bound = BoundStream::of(handle);
  require(is_for_streams(id));
  LaunchAttributes attributes = attributes_of(bound);
  attributes[id] = checked(id, value);
  set_attributes(bound, std::move(attributes));
}

void cuStreamCopyAttributes(CUstream to, CUstream from) {
  const BoundStream target = BoundStream::of(to), source = BoundStream::of(from);
  require(target.context == source.context);
  set_attributes(target, attributes_of(source));
}

void cuGraphKernelNodeGetAttribute(CUgraphNode node, CUlaunchAttributeID id,
                                   CUlaunchAttributeValue* value) {
  const GraphsLock lock;
  require(is_for_nodes(id));
  out(value) = value_in(work_of<KernelWork>(node).attributes, id);
}

void cuGraphKernelNodeSetAttribute(CUgraphNode node, CUlaunchAttributeID id,
                                   const CUlaunchAttributeValue* value) {
  const GraphsLock lock;
  require(is_for_nodes(id));
  KernelWork& kernel = work_of<KernelWork>(node);
  LaunchAttributes attributes = kernel.attributes;
  attributes[id] = checked(id, value);
  set_attributes(kernel, std::move(attributes));
}

void cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  const GraphsLock lock;
  set_attributes(work_of<KernelWork>(to), work_of<KernelWork>(from).attributes);
}

}  // namespace cukiln::cpu
