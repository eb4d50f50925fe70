#pragma once

#include <cukiln/detail/memory.hpp>

#include <memory>

#include "runtime/device/context.hpp"

namespace cukiln::runtime {

/// Memory that buffers share. A derived class's destructor releases it.
class Allocation {
 public:
  /// `shared_usage` is another object's Usage to use in place of this allocation's own, as a
  /// module's variables use the module's.
  explicit Allocation(Context& owner, Usage* shared_usage = nullptr)
      : context(owner.shared_from_this()), usage(shared_usage ? *shared_usage : own_usage_) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  virtual ~Allocation() = default;

  void wait_for_users() const {
    const Context::Current current(*context);
    for (const SharedQueue& user : usage.queues(context->streams)) user->wait();
  }

  virtual bool is_managed() const { return false; }

 private:
  Usage own_usage_;

 public:
  const std::shared_ptr<Context> context;
  Usage& usage;
  std::shared_ptr<const void> companion;  ///< Keeps alive memory that this memory points to.
};

/// Makes an allocation that owns its Usage.
template <class Kind, class... Args>
std::shared_ptr<Kind> make_allocation(Args&&... arguments) {
  auto allocation = std::make_shared<Kind>(std::forward<Args>(arguments)...);
  allocation->usage.owner = allocation;
  return allocation;
}

detail::Memory allocate_on_device(Context& context, std::size_t bytes, const Stream& stream);
detail::Memory allocate_on_host(Context& context, std::size_t bytes);
detail::Memory allocate_managed(Context& context, std::size_t bytes);

}  // namespace cukiln::runtime
