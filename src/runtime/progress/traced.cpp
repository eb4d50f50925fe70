// Progress in lambdas and in the builder.

#include <cukiln/lambda.hpp>
#include <cukiln/progress.hpp>

#include "ptx/progress/code.hpp"

namespace cukiln {
namespace {

builder::Unchecked advancing() {
  return {detail::Literal{ptx::progress::advance_code()}, ptx::progress::lowest_version};
}
builder::Unchecked asking() {
  return {detail::Literal{ptx::progress::cancelled_code()}, ptx::progress::lowest_version};
}

}  // namespace

Value<Progress>::Value(const Progress& progress)
    : address_(Pointer<char>(detail::capture(*detail::to_argument(progress).memory)).address()) {}

void Value<Progress>::advance(const Value<std::uint64_t>& steps) const {
  instruction(advancing(), address_, steps);
}

Value<bool> Value<Progress>::cancelled() const {
  Value<unsigned> flag;
  instruction(asking(), flag, address_);
  return flag != constant(0U);
}

void Progress::advance(const Value<std::uint64_t>& steps) const {
  Value<Progress>(*this).advance(steps);
}

Value<bool> Progress::cancelled() const { return Value<Progress>(*this).cancelled(); }

detail::Source detail::declare_parameter(Recording& recording,
                                         std::type_identity<Value<Progress>>) {
  return recording.next_parameter(ScalarType::u64,
                                  {.type = {TypeKind::record, 8, 8}, .name = "cukiln::Progress"});
}

void builder::advance(const Function& function, const Register<u64>& progress,
                      const Operand& steps) {
  function.append(advancing(), progress, function.compute<u64>("mov.u64", steps));
}

builder::Register<builder::pred> builder::cancelled(const Function& function,
                                                    const Register<u64>& progress) {
  return function.compute<pred>("setp.ne.u32", function.compute<u32>(asking(), progress), 0);
}

}  // namespace cukiln
