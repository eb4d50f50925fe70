#pragma once

#include <deque>
#include <map>
#include <set>

#include "image/program.hpp"
#include "jit/link/resolve.hpp"
#include "ptx/module.hpp"

namespace cukiln::jit {

/// A link of members that have undefined symbols, or functions that do not assemble. Those become
/// traps, and the kernels that reach them are refused, so that all others can run.
class PartialLink {
 public:
  /// Keeps references to `members` and `wanted`. Refusing a wanted kernel fails the link.
  PartialLink(const std::vector<Member>& members, const std::vector<std::string>& wanted,
              const Target& target)
      : members_(members), wanted_(wanted), target_(target) {}

  /// Both throw the given error if a wanted kernel, or every kernel, would be refused.
  void leave_out(const Undefined& undefined);
  void leave_out(const BuildError& assembler_error);

  /// The linker's inputs: the members, with traps patched in, and the stubs.
  std::vector<Member> members() const;
  const std::vector<image::Refusal>& refusals() const { return refusals_; }

 private:
  /// A symbol, paired with its member's index if it is local, else with `shared_by_all`.
  using Node = std::pair<std::size_t, std::string_view>;
  static constexpr std::size_t shared_by_all = SIZE_MAX;

  struct Use {
    Node user;
    std::size_t member = 0;
    int line = 0;  ///< In the member's PTX; 0 if it has no PTX.
  };

  struct Cause {
    std::string problem;
    std::size_t member = 0;
    int line = 0;
  };

  bool read_members();
  void add_uses(std::size_t member);
  void spread(const Node& start, Cause cause);
  void refuse_kernels(const BuildError& error);
  void add_stubs(std::size_t member, const Undefined& undefined);

  const std::vector<Member>& members_;
  const std::vector<std::string>& wanted_;
  Target target_;
  std::vector<ptx::Module> modules_;  // By member; empty for one without PTX.
  std::map<Node, std::vector<Use>> uses_;
  std::deque<Cause> causes_;
  std::map<Node, const Cause*> spoiled_;
  std::map<std::size_t, std::set<const ptx::Function*>> trapped_;  // By member.
  std::vector<Member> stubs_;
  std::vector<image::Refusal> refusals_;
};

}  // namespace cukiln::jit
