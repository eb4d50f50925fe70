#include <cukiln/arguments.hpp>
#include <cukiln/tensor_map.hpp>

#include <algorithm>
#include <bit>

#include "driver/tensor_map.hpp"
#include "image/profile.hpp"
#include "runtime/memory/allocation.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "trace/recorder.hpp"

namespace cukiln {
namespace {

using driver::Tensor;

[[noreturn]] void refuse_tensor_map(std::string_view problem) {
  throw ArgumentError(formatted("cannot make the tensor map: {}", problem));
}

CUtensorMapDataType tensor_type(const Type& element, bool rounds_to_tf32) {
  if (element == type_of<float>) {
    return rounds_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  }
  if (rounds_to_tf32) refuse_tensor_map("only floats can be rounded to TF32");
  if (element == type_of<double>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  if (element == type_of<Half>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  if (element == type_of<BFloat16>) return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  if (element == type_of<std::int32_t>) return CU_TENSOR_MAP_DATA_TYPE_INT32;
  if (element == type_of<std::int64_t>) return CU_TENSOR_MAP_DATA_TYPE_INT64;
  switch (element.size) {
    case 1: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
    case 2: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case 4: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case 8: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    default:
      refuse_tensor_map(
          formatted("an element has {} bytes, but must have 1, 2, 4 or 8", element.size));
  }
}

/// The place of `bytes` among `choices`, which is the driver's number for it.
unsigned choice_of(const char* option, std::size_t bytes,
                   std::initializer_list<std::size_t> choices) {
  const auto* found = std::ranges::find(choices, bytes);
  if (found != choices.end()) return static_cast<unsigned>(found - choices.begin());
  std::vector<std::string> words;
  for (const std::size_t choice : choices) words.push_back(std::to_string(choice));
  refuse_tensor_map(
      formatted("the {} is {} bytes, but must be one of {}", option, bytes, joined(words)));
}

template <class From, class To>
void copy_list(const char* option, const std::vector<From>& from, std::size_t count, To& to) {
  if (from.size() != count) {
    refuse_tensor_map(
        formatted("{} has {}, but needs {}", option, counted(from.size(), "number"), count));
  }
  std::ranges::copy(from, to.begin());
}

std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

void set_strides(Tensor& tensor, const std::vector<Size>& strides) {
  if (strides.empty()) {
    if (const std::uint64_t row = tensor.shape[0] * tensor.unit_bytes();
        tensor.rank > 1 && row % 16 != 0) {
      refuse_tensor_map(
          formatted("a row of the tensor has {} bytes, but must have a multiple of 16: put the "
                    "innermost axis first, or pad the rows and give their strides",
                    row));
    }
    tensor.strides[0] = tensor.unit_bytes();
    for (unsigned axis = 1; axis < tensor.rank; ++axis) {
      tensor.strides[axis] = saturated_product(tensor.strides[axis - 1], tensor.shape[axis - 1]);
    }
    return;
  }
  copy_list("strides", strides, tensor.rank, tensor.strides);
  if (tensor.strides[0] != 1) {
    refuse_tensor_map(
        formatted("the first stride is {}, but must be 1: strides count elements, and the "
                  "innermost axis comes first",
                  tensor.strides[0]));
  }
  for (std::uint64_t& stride : tensor.strides)
    stride = saturated_product(stride, tensor.element_bytes());
  tensor.strides[0] = tensor.unit_bytes();
}

Tensor describe_tensor(CUdeviceptr address, const Type& element, const TensorMapOptions& options) {
  Tensor tensor{
      .address = address,
      .type = tensor_type(element, options.round_to_tf32),
      .rank = static_cast<unsigned>(options.shape.size()),
      .interleave = CUtensorMapInterleave{choice_of("interleave", options.interleave, {0, 16, 32})},
      .swizzle = CUtensorMapSwizzle{choice_of("swizzle", options.swizzle, {0, 32, 64, 128})},
      .fill = options.fill_with_nan ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                                    : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
      .is_im2col = options.im2col.has_value()};
  const std::size_t rank = options.shape.size();
  if (rank < (options.im2col ? 3 : 1) || rank > driver::max_tensor_rank)
    refuse_tensor_map(tensor.broken_rule());
  copy_list("shape", options.shape, rank, tensor.shape);
  set_strides(tensor, options.strides);
  copy_list(options.im2col ? "box, as {channels, pixels}," : "box", options.box,
            options.im2col ? 2 : rank, tensor.box);
  tensor.steps.fill(1);
  if (!options.steps.empty()) copy_list("steps", options.steps, rank, tensor.steps);
  if (options.im2col) {
    copy_list("lower_corner", options.im2col->lower_corner, rank - 2, tensor.lower_corner);
    copy_list("upper_corner", options.im2col->upper_corner, rank - 2, tensor.upper_corner);
  }
  if (const std::string rule = tensor.broken_rule(); !rule.empty()) refuse_tensor_map(rule);
  return tensor;
}

void check_tensor_fits(const Tensor& tensor, std::size_t bytes) {
  auto end = static_cast<double>(tensor.unit_bytes());
  for (unsigned axis = 0; axis < tensor.rank; ++axis) {
    end += static_cast<double>(tensor.shape[axis] - 1) * static_cast<double>(tensor.strides[axis]);
  }
  if (end <= static_cast<double>(bytes)) return;
  refuse_tensor_map(formatted("the tensor spans {:.0f} elements, but the buffer has {}",
                              end / static_cast<double>(tensor.element_bytes()),
                              bytes / tensor.element_bytes()));
}

std::array<std::byte, driver::tensor_map_bytes> encode_with(const runtime::Context& context,
                                                            const Tensor& tensor) {
  alignas(driver::tensor_map_bytes) std::array<std::byte, driver::tensor_map_bytes> bytes{};
  auto* map = reinterpret_cast<CUtensorMap*>(bytes.data());
  auto* address = reinterpret_cast<void*>(tensor.address);
  Tensor::ByAxis<unsigned> box{};
  Tensor::ByAxis<unsigned> steps{};
  std::ranges::copy(tensor.box, box.begin());
  std::ranges::copy(tensor.steps, steps.begin());
  const runtime::Context::Current current(context);
  if (tensor.is_im2col) {
    context.cuTensorMapEncodeIm2col(
        map, tensor.type, tensor.rank, address, tensor.shape.data(), &tensor.strides[1],
        tensor.lower_corner.data(), tensor.upper_corner.data(), box[0], box[1], steps.data(),
        tensor.interleave, tensor.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, tensor.fill);
  } else {
    context.cuTensorMapEncodeTiled(map, tensor.type, tensor.rank, address, tensor.shape.data(),
                                   &tensor.strides[1], box.data(), steps.data(), tensor.interleave,
                                   tensor.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, tensor.fill);
  }
  return bytes;
}

void require_tensor_map(const detail::Memory& memory) {
  if (!memory.allocation) throw ArgumentError("the TensorMap was moved from");
}

}  // namespace

TensorMap::TensorMap(const detail::Memory& memory, const Type& element,
                     const TensorMapOptions& options)
    : state_{memory}, rank_(options.shape.size()) {
  if (memory.bytes == 0) refuse_tensor_map("the buffer is empty");
  const runtime::Context& context = *memory.allocation->context;
  if (const DeviceInfo& device = context.info; device.capability < 90) {
    refuse_tensor_map(formatted("it needs compute capability 9.0, and {} has {}.{}{}", device.name,
                                device.capability / 10, device.capability % 10,
                                image::cure_for_sm_90(context.target)));
  }
  const Tensor tensor = describe_tensor(memory.address, element, options);
  check_tensor_fits(tensor, memory.bytes);
  box_bytes_ = tensor.box_bytes();
  shared_bytes_ = box_bytes_ / tensor.row_bytes() * tensor.row_pitch();
  state_.bytes = encode_with(context, tensor);
}

std::array<std::byte, 128> TensorMap::native() const {
  require_tensor_map(state_.memory);
  state_.memory.expose();
  return state_.bytes;
}

detail::TensorOperand TensorMap::operand(std::vector<Value<int>> coordinates) const {
  require_tensor_map(state_.memory);
  trace::Recorder& recorder = trace::Recorder::current();
  if (!coordinates.empty() && coordinates.size() != rank_) {
    recorder.fail(formatted("a tensor map of rank {} is given {}", rank_,
                            counted(coordinates.size(), "coordinate")));
  }
  return {Value<std::uint64_t>(detail::capture_tensor_map(state_.memory, state_.bytes.data())),
          std::move(coordinates)};
}

detail::Argument detail::to_argument(const TensorMap& map) {
  const auto& [memory, bytes] = Access::state(map);
  require_tensor_map(memory);
  return {Argument::Form::tensor_map,
          false,
          {TypeKind::record, bytes.size()},
          {},
          bytes.data(),
          &memory};
}

}  // namespace cukiln
