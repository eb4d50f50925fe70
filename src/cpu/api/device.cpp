// Driver initialisation and version, and device queries.

#include <string_view>

#include "cpu/api/entries.hpp"
#include "cpu/process.hpp"
#include "cpu/schedule/workers.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::cpu {
namespace {

void copy_text(char* to, int capacity, std::string_view text) {
  require(to != nullptr && capacity > 0);
  to[text.copy(to, capacity - 1)] = '\0';
}

/// Only where the CPU device stands in for GPUs is it on a bus, since programs tell GPUs apart so.
int bus_number(CUdevice device) { return process().profile ? device + 1 : 0; }

std::string bus_id(CUdevice device) {
  return bus_number(device) == 0 ? "" : formatted("0000:{:02X}:00.0", bus_number(device));
}

}  // namespace

void cuInit(unsigned flags) { require(flags == 0); }

void cuDriverGetVersion(int* number) { out(number) = cuda_version; }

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
  copy_text(text, capacity, bus_id(device));
}

void cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  require(device != nullptr && text != nullptr && *text != '\0');
  for (*device = 0; *device < device_count(); ++*device) {
    if (bus_id(*device) == text) return;
  }
  throw Refusal{CUDA_ERROR_INVALID_DEVICE};
}

void cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  require_device(device);
  out(bytes) = total_memory();
}

void cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  const std::optional<int> known = device_attribute(require_device(device), which);
  require(known.has_value());
  out(value) = which == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? bus_number(device) : *known;
}

void cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  out(can) = &require_device(device) == &require_device(peer) && device != peer;
}

void cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute which, CUdevice device,
                             CUdevice peer) {
  cuDeviceCanAccessPeer(value, device, peer);
  require(device != peer, CUDA_ERROR_INVALID_DEVICE);
  require(which >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
          which <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED);
  if (which == CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK) *value = 0;
}

}  // namespace cukiln::cpu
