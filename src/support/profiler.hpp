#pragma once

#include <string>

namespace cukiln {

/// A scoped NVTX range on this thread. With no profiler attached, it costs only a null check.
class ProfilerRange {
 public:
  ProfilerRange(const char* action, const std::string& subject) {
    if (hooks().push != nullptr) [[unlikely]]
      begin(action, subject);
  }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() {
    if (pop_ != nullptr) pop_();
  }

 private:
  struct Hooks {
    int (*push)(const char*) = nullptr;
    int (*pop)() = nullptr;
  };

  static Hooks attach();
  static const Hooks& hooks() {
    static const Hooks attached = attach();
    return attached;
  }
  void begin(const char* action, const std::string& subject);

  int (*pop_)() = nullptr;
};

}  // namespace cukiln
