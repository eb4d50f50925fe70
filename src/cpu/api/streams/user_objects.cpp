// User objects: resources of the program that last as long as it or a graph refers to them.

#include <climits>

#include "cpu/api/streams/graphs.hpp"

namespace cukiln::cpu {
namespace {

/// Graphs and their launches share it. The handle lasts as long as it does.
struct UserObject {
  CUDA_HOST_NODE_PARAMS destructor{};
  CUuserObject handle = nullptr;

  ~UserObject();
};

/// The object behind a CUuserObject: the program's own references.
struct UserReferences {
  std::weak_ptr<UserObject> object;
  std::shared_ptr<UserObject> kept;  ///< While `count` is not zero.
  std::uint64_t count = 0;
};

UserObject::~UserObject() {
  handles::remove(handle, &handles::kind<UserReferences>);
  GraphsLock::call_unlocked(destructor);
}

/// Checks the arguments of a call that takes or gives `count` references.
std::pair<std::shared_ptr<UserReferences>, std::shared_ptr<UserObject>> user_object(
    CUuserObject handle, unsigned count) {
  const auto references = object_of<UserReferences>(handle, CUDA_ERROR_INVALID_VALUE);
  const std::shared_ptr<UserObject> object = references->object.lock();
  require(object && count > 0 && count <= INT_MAX);
  return {references, object};
}

}  // namespace

void cuUserObjectCreate(CUuserObject* handle, void* data, CUhostFn destroy, unsigned count,
                        unsigned flags) {
  require(handle && destroy && count > 0 && count <= INT_MAX &&
          flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  const auto object = std::make_shared<UserObject>();
  object->destructor = {destroy, data};
  give_handle(&object->handle,
              std::make_shared<UserReferences>(UserReferences{object, object, count}), nullptr);
  *handle = object->handle;
}

void cuUserObjectRetain(CUuserObject handle, unsigned count) {
  const GraphsLock lock;
  const auto [references, object] = user_object(handle, count);
  references->count += count;
  references->kept = object;
}

void cuUserObjectRelease(CUuserObject handle, unsigned count) {
  const GraphsLock lock;
  const auto [references, object] = user_object(handle, count);
  require(count <= references->count);
  references->count -= count;
  if (references->count == 0) references->kept = nullptr;
}

void cuGraphRetainUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count,
                             unsigned flags) {
  const GraphsLock lock;
  require(flags <= CU_GRAPH_USER_OBJECT_MOVE);
  Graph& graph = graph_of(graph_handle);
  const std::shared_ptr<UserObject> object = user_object(handle, count).second;
  if (flags == CU_GRAPH_USER_OBJECT_MOVE) cuUserObjectRelease(handle, count);
  graph.user_objects[object] += count;
}

void cuGraphReleaseUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count) {
  const GraphsLock lock;
  auto& objects = graph_of(graph_handle).user_objects;
  const auto found = objects.find(user_object(handle, count).second);
  require(found != objects.end() && count <= found->second);
  found->second -= count;
  if (found->second == 0) objects.erase(found);
}

}  // namespace cukiln::cpu
