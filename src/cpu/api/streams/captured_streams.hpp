#pragma once

// The state of all captures.

#include <map>

#include "cpu/api/streams/capture.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"

namespace cukiln::cpu {

struct Capture {
  std::uint64_t id = 0;
  CUstreamCaptureMode mode{};
  CUgraph graph = nullptr;
  const Stream* origin = nullptr;
  bool owns_graph = false;  ///< Otherwise the program gave it.
  std::uint64_t thread = this_thread_number();
  bool is_invalid = false;
  bool has_ended = false;
};

/// The streams that are being captured, each with its end, locked.
class CapturedStreams {
  using Ends = std::map<std::shared_ptr<Stream>, CapturePoint>;

  struct State {
    Ends ends;
    std::uint64_t last_id = 0;
  };

  static State& state() {
    static const Immortal<State> all;
    return *all;
  }

  static inline std::atomic<bool> has_any_ = false;
  const GraphsLock lock_;

 public:
  /// Takes no lock, so that programs that never capture pay nothing.
  static bool has_any() { return has_any_; }

  ~CapturedStreams() { has_any_ = !ends.empty(); }

  Ends& ends = state().ends;
  std::uint64_t& last_id = state().last_id;

  CapturePoint* find(const BoundStream& bound) const {
    const auto found = ends.find(bound.stream);
    return found == ends.end() ? nullptr : &found->second;
  }

  /// Invalidates the captures of the streams that satisfy `is_spoiled`, and refuses if any does.
  void spoil(auto is_spoiled, CUresult status) const {
    bool is_any = false;
    for (const auto& [stream, end] : ends) {
      if (is_spoiled(*stream, *end.capture)) is_any = end.capture->is_invalid = true;
    }
    require(!is_any, status);
  }

  /// Whether work on `bound` would implicitly wait for `stream`.
  static bool implies(const BoundStream& bound, const Stream& stream) {
    return !bound.stream && stream.is_blocking && stream.context == bound.context;
  }

  /// Like `find`, for a call that uses the stream.
  CapturePoint* use(const BoundStream& bound) const {
    spoil([&](const Stream& stream, const Capture&) { return implies(bound, stream); },
          CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    CapturePoint* end = find(bound);
    require(!end || !end->capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    return end;
  }

  CapturePoint& use_captured(const BoundStream& bound) const {
    CapturePoint* end = use(bound);
    require(end != nullptr, CUDA_ERROR_ILLEGAL_STATE);
    return *end;
  }

  /// Returns the capture's streams to running their work. An unwanted graph is destroyed.
  void finish(Capture& capture, bool is_wanted) const {
    capture.has_ended = true;
    const CUgraph graph = capture.graph;
    if (const auto object = find_object<Graph>(graph)) object->is_being_captured = false;
    if (!is_wanted && capture.owns_graph) cuGraphDestroy(graph);
    std::erase_if(ends, [&](const auto& entry) { return entry.second.capture.get() == &capture; });
  }

  void abandon(auto is_abandoned) const {
    std::vector<std::shared_ptr<Capture>> captures;
    for (const auto& [stream, end] : ends) {
      if (is_abandoned(*stream, *end.capture)) captures.push_back(end.capture);
    }
    for (const auto& capture : captures) {
      if (!capture->has_ended) finish(*capture, false);
    }
  }
};

/// Makes `end` follow those of `added` that it does not name yet.
void add_dependencies(CapturePoint& end, const Dependencies& added);

}  // namespace cukiln::cpu
