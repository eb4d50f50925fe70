// The C API for devices, streams, buffers, launches and progress.

#include <array>

#include "c/handles.hpp"

using cukiln::c::create;
using cukiln::c::guarded;

namespace cukiln::c {
namespace {

Type type_for(cukiln_type type) {
  constexpr std::array types{
      Type(),           type_of<bool>,     type_of<int8_t>,   type_of<int16_t>,  type_of<int32_t>,
      type_of<int64_t>, type_of<uint8_t>,  type_of<uint16_t>, type_of<uint32_t>, type_of<uint64_t>,
      type_of<Half>,    type_of<BFloat16>, type_of<float>,    type_of<double>};
  const auto index = static_cast<std::size_t>(type);
  if (index >= types.size()) throw ArgumentError(std::to_string(index) + " is not a cukiln_type");
  return types[index];
}

Stream stream_or_none(const cukiln_stream* stream) {
  return stream == nullptr ? cukiln_stream() : *stream;
}

Dim3 extent_of(const std::size_t* sides) { return {sides[0], sides[1], sides[2]}; }

}  // namespace
}  // namespace cukiln::c

cukiln_error* cukiln_gpu_count(int* count) {
  return guarded(
      [&] { *CUKILN_GIVEN(count) = static_cast<int>(cukiln::Device::list().size()) - 1; });
}

cukiln_error* cukiln_device_open(const char* id, cukiln_device** device) {
  return create(device, [&] { return cukiln::Device::named(CUKILN_GIVEN(id)); });
}

const char* cukiln_device_name(const cukiln_device* device) {
  return device == nullptr ? "" : device->device.info().name.c_str();
}

const char* cukiln_device_target(const cukiln_device* device) {
  return device == nullptr ? "" : device->target.c_str();
}

cukiln_error* cukiln_device_wait(cukiln_device* device) {
  return guarded([&] { CUKILN_GIVEN(device)->device.wait(); });
}

void cukiln_device_free(cukiln_device* device) { delete device; }

cukiln_error* cukiln_stream_create(cukiln_device* device, cukiln_stream** stream) {
  return create(stream, [&] { return cukiln::Stream(CUKILN_GIVEN(device)->device); });
}

cukiln_error* cukiln_stream_wait(cukiln_stream* stream) {
  return guarded([&] { CUKILN_GIVEN(stream)->wait(); });
}

void cukiln_stream_free(cukiln_stream* stream) { delete stream; }

cukiln_error* cukiln_buffer_create(cukiln_device* device, cukiln_type element, size_t count,
                                   cukiln_buffer** buffer) {
  return create(buffer, [&] {
    const cukiln::Type type = cukiln::c::type_for(element);
    const std::size_t each = type.size == 0 ? 1 : type.size;
    if (count > SIZE_MAX / each)
      throw cukiln::ArgumentError("the buffer is larger than can be addressed");
    return cukiln::RuntimeBuffer{type, CUKILN_GIVEN(device)->device.zeros<std::byte>(count * each)};
  });
}

cukiln_error* cukiln_buffer_upload(cukiln_buffer* buffer, const void* from, size_t size,
                                   cukiln_stream* stream) {
  return guarded([&] {
    const auto* bytes = static_cast<const std::byte*>(size == 0 ? from : CUKILN_GIVEN(from));
    CUKILN_GIVEN(buffer)->bytes.upload({bytes, size}, cukiln::c::stream_or_none(stream));
  });
}

cukiln_error* cukiln_buffer_download(cukiln_buffer* buffer, void* to, size_t size,
                                     cukiln_stream* stream) {
  return guarded([&] {
    auto* bytes = static_cast<std::byte*>(size == 0 ? to : CUKILN_GIVEN(to));
    CUKILN_GIVEN(buffer)->bytes.download({bytes, size}, cukiln::c::stream_or_none(stream));
  });
}

void cukiln_buffer_free(cukiln_buffer* buffer) { delete buffer; }

cukiln_error* cukiln_arguments_create(cukiln_arguments** arguments) {
  return create(arguments, [] { return cukiln::Arguments(); });
}

cukiln_error* cukiln_arguments_add_value(cukiln_arguments* arguments, cukiln_type type,
                                         const void* value, size_t size) {
  return guarded([&] {
    const cukiln::Type described =
        type == CUKILN_BYTES ? cukiln::Type{.size = size} : cukiln::c::type_for(type);
    if (described.size != size) {
      throw cukiln::ArgumentError("the value has " + std::to_string(size) +
                                  " bytes, which is not the size of " + to_string(described));
    }
    CUKILN_GIVEN(arguments)->add(cukiln::RuntimeValue{described, CUKILN_GIVEN(value)});
  });
}

cukiln_error* cukiln_arguments_add_buffer(cukiln_arguments* arguments, cukiln_buffer* buffer) {
  return guarded([&] {
    CUKILN_GIVEN(arguments)->add<cukiln::RuntimeBuffer>(buffer == nullptr ? cukiln_buffer()
                                                                          : *buffer);
  });
}

cukiln_error* cukiln_arguments_add_progress(cukiln_arguments* arguments,
                                            cukiln_progress* progress) {
  return guarded([&] { CUKILN_GIVEN(arguments)->add<cukiln::Progress>(*CUKILN_GIVEN(progress)); });
}

void cukiln_arguments_clear(cukiln_arguments* arguments) {
  if (arguments != nullptr) arguments->clear();
}

void cukiln_arguments_free(cukiln_arguments* arguments) { delete arguments; }

cukiln_error* cukiln_kernel_launch(cukiln_kernel* kernel, const size_t grid[3],
                                   const size_t block[3], size_t shared_bytes,
                                   const cukiln_arguments* arguments, cukiln_stream* stream) {
  using namespace cukiln::c;
  return guarded([&] {
    const cukiln::LaunchConfig config{extent_of(CUKILN_GIVEN(grid)), extent_of(CUKILN_GIVEN(block)),
                                      shared_bytes, stream_or_none(stream)};
    const cukiln::Arguments& list = *CUKILN_GIVEN(arguments);
    CUKILN_GIVEN(kernel)->launch(config, list);
  });
}

void cukiln_kernel_free(cukiln_kernel* kernel) { delete kernel; }

cukiln_error* cukiln_progress_create(cukiln_device* device, uint64_t total,
                                     cukiln_progress** progress) {
  return create(progress, [&] { return cukiln::Progress(CUKILN_GIVEN(device)->device, total); });
}

cukiln_error* cukiln_progress_done(cukiln_progress* progress, uint64_t* done) {
  return guarded([&] { *CUKILN_GIVEN(done) = CUKILN_GIVEN(progress)->done(); });
}

cukiln_error* cukiln_progress_wait(cukiln_progress* progress, cukiln_progress_callback callback,
                                   void* user) {
  return guarded([&] {
    cukiln::Progress::Callback forward;
    if (callback != nullptr)
      forward = [=](uint64_t done, uint64_t total) { callback(done, total, user); };
    CUKILN_GIVEN(progress)->wait(forward);
  });
}

void cukiln_progress_cancel(cukiln_progress* progress) {
  if (progress != nullptr) progress->cancel();
}

void cukiln_progress_free(cukiln_progress* progress) { delete progress; }
