#include <cukiln/detail/callbacks.hpp>
#include <cukiln/lambda.hpp>

#include <algorithm>
#include <map>

#include "trace/recorder.hpp"

namespace cukiln::detail {
namespace {

using namespace trace;

/// Alias analysis: tracks captured pointers along the tape, exactly while indices are host values.
class Reach {
 public:
  Reach(const Recorder& recorder, const AddressSet& memory)
      : recorder_(recorder), memory_(memory) {}

  bool meets_memory(const std::vector<Recorder::Capture>& captures) {
    for (const Recorder::Capture& capture : captures) {
      const bool overlaps = memory_(capture.address, capture.bytes.value_or(1));
      if (overlaps || !capture.bytes) pointers_[capture.index] = {capture.address, overlaps};
    }
    if (pointers_.empty()) return false;
    for (NodeIndex at = pointers_.begin()->first; at < recorder_.tape.nodes.size(); ++at) {
      if (recorder_[at].op != Op::locate && meets_memory_at(at)) return true;
    }
    return false;
  }

 private:
  struct Known {
    std::uint64_t address = 0;
    bool overlaps = false;  ///< Whether the memory is within reach of a traced index.
  };

  bool meets_memory_at(NodeIndex at) {
    const Node& node = recorder_[at];
    if (const auto found = pointers_.find(node.a); found != pointers_.end()) {
      const auto [address, overlaps] = found->second;
      const Node& index = recorder_[node.b];
      if (node.op == Op::load || node.op == Op::store) {
        return memory_(address + node.value, byte_size(node.type));
      }
      if (node.op == Op::convert && node.type == ScalarType::pointer) {
        pointers_[at] = found->second;
        return false;
      }
      if (node.op == Op::advance && index.op == Op::parameter) {
        const std::uint64_t bits = recorder_.arguments[index.value - 1];
        const std::uint64_t moved = address + trace::extended(bits, index.type) * node.value;
        pointers_[at] = {moved, overlaps || memory_(moved, 1)};
        return false;
      }
    }
    return std::ranges::any_of(std::array{node.a, node.b, node.c}, [&](NodeIndex operand) {
      const auto found = pointers_.find(operand);
      return found != pointers_.end() && found->second.overlaps;
    });
  }

  const Recorder& recorder_;
  const AddressSet& memory_;
  std::map<NodeIndex, Known> pointers_;
};

bool is_arithmetic(const Node& node) {
  return node.op == Op::constant || node.op == Op::convert || node.op == Op::compute ||
         node.op == Op::advance;
}

}  // namespace

bool touches(const std::function<void()>& call, const AddressSet& memory) {
  struct Watch {
    Recorder& recorder = Recorder::current();
    std::vector<Recorder::Capture> captures;

    ~Watch() { recorder.captured = nullptr; }
  };
  Watch watch;
  watch.recorder.captured = &watch.captures;
  call();
  return Reach(watch.recorder, memory).meets_memory(watch.captures);
}

void prefetch_loads(const std::function<void()>& call) {
  Recorder& recorder = Recorder::current();
  const auto size = [&] { return static_cast<NodeIndex>(recorder.tape.nodes.size()); };
  NodeIndex first = 0, end = 0;
  CK_IF (constant(false)) {
    first = size();
    call();
    end = size();
  }
  // The integer arithmetic of that dead block is copied out of it. 0 is a value that is not known.
  std::map<NodeIndex, NodeIndex> copies;
  const auto copy_of = [&](NodeIndex at) -> NodeIndex {
    if (const auto found = copies.find(at); found != copies.end()) return found->second;
    return (at < first || recorder[at].op == Op::parameter) && !is_float(recorder[at].type) ? at
                                                                                            : 0;
  };
  int depth = 0;
  for (NodeIndex at = first; at < end; ++at) {
    Node node = recorder[at];
    depth += int{opens_block(node)} - int{node.op == Op::end};
    // Nothing after a jump or an assertion is sure to run.
    if (node.op == Op::jump || node.op == Op::assertion) return;
    if (sets_operand(node)) {
      copies[node.a] = node.op == Op::assign && depth == 0 ? copy_of(node.b) : 0;
      continue;
    }
    const bool is_known = std::ranges::all_of(std::array{&node.a, &node.b, &node.c}, [&](auto* in) {
      return node.op != Op::locate && (*in == 0 || (*in = copy_of(*in)) != 0);
    });
    if (!is_known || depth != 0) continue;
    if (node.op == Op::load && recorder[node.a].space == Space::global) {
      const Pointer<const char> address(recorder.id(node.a));
      instruction("prefetch.global.L2", address + constant(static_cast<std::int64_t>(node.value)));
    } else if (is_arithmetic(node) && !is_float(node.type)) {
      copies[at] = recorder.add(node);
    }
  }
}

bool is_in_loop() { return Recorder::current().innermost().loops != 0; }

void note_use(Id result) {
  Recorder& recorder = Recorder::current();
  recorder.add({.op = Op::use, .a = recorder.index_of(result)});
}

}  // namespace cukiln::detail
