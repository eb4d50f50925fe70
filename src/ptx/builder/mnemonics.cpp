#include "ptx/builder/mnemonics.hpp"

#include <cukiln/error.hpp>

#include <map>
#include <mutex>

#include "ptx/parse.hpp"
#include "ptx/source.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/text.hpp"

namespace cukiln::ptx {
namespace {

KnownMnemonic read_mnemonic(std::string_view spelling, Site site) {
  check_mnemonic_syntax(spelling, site);
  // Only the parser can split a mnemonic, so parse a module with this one instruction.
  const bool is_branch = spelling.substr(0, spelling.find('.')) == "bra";
  const Module module = parse(formatted(".version 9.0\n.target sm_90\n.entry k() {{ $L: {} {}; }}",
                                        spelling, is_branch ? "$L" : ""),
                              site.file != nullptr ? site.file : "");
  KnownMnemonic known{std::string(spelling), module.functions[0].instructions.back()};
  known.instruction.position = {};
  if (known.instruction.opcode == Opcode::unknown) {
    fail_at(site, formatted("{} is no instruction that cukiln knows; if ptxas does, write it as "
                            "Unchecked{{\"{}\"}}",
                            in_quotes(spelling), spelling));
  }
  for (const Form& form : forms_of(known.instruction.opcode)) {
    if (form.accepts_types(known.instruction) && form.accepts_modifiers(known.instruction)) {
      known.forms.push_back(&form);
    }
  }
  return known;
}

const KnownMnemonic& look_up_shared(std::string_view spelling, Site site) {
  struct Shared {
    std::mutex mutex;
    std::map<std::string, KnownMnemonic, std::less<>> known;
  };
  static const Immortal<Shared> shared;
  const std::lock_guard lock(shared->mutex);
  auto found = shared->known.find(spelling);
  if (found == shared->known.end()) {
    found = shared->known.emplace(spelling, read_mnemonic(spelling, site)).first;
    found->second.number = shared->known.size() - 1;
  }
  return found->second;
}

}  // namespace

void check_mnemonic_syntax(std::string_view spelling, Site site) {
  const auto is_word = [](std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, [](char c) {
      return (is_word_character(c) && static_cast<unsigned char>(c) < 0x80) || c == ':';
    });
  };
  const bool begins_well = !spelling.empty() && spelling[0] >= 'a' && spelling[0] <= 'z';
  if (begins_well && std::ranges::all_of(split(spelling, '.'), is_word)) return;
  fail_at(site, in_quotes(spelling) +
                    " is no mnemonic: give the opcode and its suffixes alone, as in add.s32");
}

const KnownMnemonic& look_up_mnemonic(std::string_view spelling, Site site) {
  thread_local std::array<const KnownMnemonic*, 256> recent{};
  const KnownMnemonic*& slot = recent[std::hash<std::string_view>()(spelling) % recent.size()];
  if (slot == nullptr || slot->spelling != spelling) slot = &look_up_shared(spelling, site);
  return *slot;
}

}  // namespace cukiln::ptx
