#pragma once

#include <cukiln/lambda.hpp>
#include <cukiln/log.hpp>

#include <mutex>
#include <string>
#include <vector>

#include "ptx/builder/assembler.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace ck = cukiln;

namespace cukiln::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Keeps the PTX of each kernel that a test traces, and has ptxas check it.
class Tracing : public OnBothDevices {
 protected:
  Tracing() {
    set_log_hook([this](LogLevel level, std::string_view message) {
      const std::lock_guard lock(mutex_);
      if (level == LogLevel::warning) warnings += message;
      if (!message.starts_with("building the traced kernel")) return;
      built.emplace_back(message.substr(message.find('\n') + 1));
    });
  }

  void TearDown() override {
    set_log_hook({});
    EXPECT_EQ(warnings, "");
    if (is_gpu()) return;  // It has assembled them itself.
    for (const std::string& ptx : built) expect_assembles(ptx);
  }

  /// `body(i)` for each `i` below `count`, as a `T`.
  template <class T, class Body>
  static std::vector<T> each(std::size_t count, Body body, const TraceOptions& options = {}) {
    const Buffer<T> results = device().allocate<T>(count);
    device().parallel_for(count, [&](auto i) { results[i] = body(i); }, {}, options);
    return results.download();
  }

  /// `body(x)` for each `x` of `inputs`.
  template <class T, class Input, class Body>
  static std::vector<T> mapped(const std::vector<Input>& inputs, Body body) {
    const Buffer<Input> x = device().upload(inputs);
    return each<T>(inputs.size(), [&](auto i) { return body(x[i]); });
  }

  std::vector<std::string> built;
  std::string warnings;

 private:
  std::mutex mutex_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUKILN_TEST_TRACING(Suite)                 \
  class Suite : public ::cukiln::test::Tracing {}; \
  CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Suite)
// NOLINTEND(bugprone-macro-parentheses)

/// `file:line` of the caller, as messages spell it.
inline std::string line_after(int lines, detail::Site site = detail::Site::here()) {
  return std::string(site.file) + ':' + std::to_string(site.line + lines);
}

}  // namespace cukiln::test
