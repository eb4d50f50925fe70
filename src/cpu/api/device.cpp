// Driver initialisation, version and error strings, and device queries.

#include <string_view>

#include "cpu/api/entries.hpp"
#include "cpu/schedule/workers.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::cpu {
namespace {

void copy_text(char* to, int capacity, std::string_view text) {
  require(to != nullptr && capacity > 0);
  to[text.copy(to, capacity - 1)] = '\0';
}

}  // namespace

void cuInit(unsigned flags) { require(flags == 0); }

void cuDriverGetVersion(int* number) { out(number) = cuda_version; }

void cuGetErrorName(CUresult status, const char** text) {
  out(text) = driver::status_name(status);
  require(*text != nullptr);
}

void cuGetErrorString(CUresult status, const char** text) {
  cuGetErrorName(status, text);
  *text = status_text(status);
}

void cuDeviceGetCount(int* devices) { out(devices) = device_count(); }

void cuDeviceGet(CUdevice* device, int index) {
  require_device(index);
  out(device) = index;
}

void cuDeviceGetName(char* text, int capacity, CUdevice device) {
  const char* as = require_device(device).has_sm_90() ? " as sm_90" : "";
  copy_text(text, capacity, formatted("CPU{} ({})", as, counted(worker_count(), "thread")));
}

void cuDeviceGetUuid(CUuuid* bytes, CUdevice device) {
  require_device(device);
  out(bytes) = {};
  bytes->bytes.back() = static_cast<char>(device);
}

void cuDeviceGetPCIBusId(char* text, int capacity, CUdevice device) {
  require_device(device);
  copy_text(text, capacity, "");
}

void cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  require_device(device);
  out(bytes) = total_memory();
}

void cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  const std::optional<int> known = device_attribute(require_device(device), which);
  require(known.has_value());
  out(value) = *known;
}

void cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  out(can) = &require_device(device) == &require_device(peer) && device != peer;
}

}  // namespace cukiln::cpu
