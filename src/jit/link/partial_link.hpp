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
  /// It keeps a view of `members`, and of the `wanted` names, none of which may be refused.
  PartialLink(const std::vector<Member>& members, const std::vector<std::string>& wanted,
              const Target& target)
      : members_(members), wanted_(wanted), target_(target) {}

  /// These throw the error itself unless that leaves the wanted kernels, and at least one.
  void leave_out(const Undefined& undefined);
  void leave_out(const BuildError& assembler_error);

  /// What to give the linker.
  std::vector<Member> members() const;
  const std::vector<image::Refusal>& refusals() const { return refusals_; }

 private:
  /// A symbol, with the index of its member if it is local to that.
  using Node = std::pair<std::size_t, std::string_view>;
  static constexpr std::size_t shared_by_all = SIZE_MAX;

  struct Use {
    Node user;
    std::size_t member = 0;
    int line = 0;  ///< In the member's PTX; 0 without that.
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
