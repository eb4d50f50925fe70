#include "driver/linking.hpp"

#include <utility>

namespace cukiln::driver {

Linking::Linking(const Checked& api, JitOptions options)
    : table_(api.table), options_(std::move(options)), info_log_(1 << 16), error_log_(1 << 16) {
  options_.add(CU_JIT_INFO_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(info_log_.data()));
  options_.add(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, info_log_.size() - 1);
  options_.add(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(error_log_.data()));
  options_.add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error_log_.size() - 1);
  api.cuLinkCreate(options_.size(), options_.keys.data(), options_.values.data(), &link_);
}

Linking::~Linking() { table_.cuLinkDestroy(link_); }

CUresult Linking::add(CUjitInputType kind, std::string_view bytes, const std::string& name,
                      JitOptions options) {
  const std::size_t size = bytes.size() + (kind == CU_JIT_INPUT_PTX ? 1 : 0);
  return table_.cuLinkAddData(link_, kind, const_cast<char*>(bytes.data()), size, name.c_str(),
                              options.size(), options.keys.data(), options.values.data());
}

CUresult Linking::complete(std::string_view& result) {
  void* bytes = nullptr;
  std::size_t size = 0;
  const CUresult status = table_.cuLinkComplete(link_, &bytes, &size);
  if (status == CUDA_SUCCESS) result = {static_cast<const char*>(bytes), size};
  return status;
}

}  // namespace cukiln::driver
