// Extracts device code from cubins, fatbins, objects, archives and LTO IR; picks it by target.
#pragma once

#include <cukiln/input.hpp>

#include <string>
#include <vector>

#include "image/fatbin.hpp"
#include "image/unit.hpp"

namespace cukiln::image {

/// One translation unit within a binary, with a piece for each target that it was built for.
struct Contained {
  std::string name;
  std::vector<Piece> pieces;
};

/// The device code in a cubin, fatbin, object, archive or LTO IR file. The result keeps a view of
/// `bytes` and `name`. Throws InputError if there is none.
std::vector<Contained> read_container(InputKind kind, std::string_view bytes,
                                      const std::string& name);

/// Greatest for the newest code that is not newer than the target; failing that, the CPU device
/// gets the oldest. Ties go to the most specific suffix, or to the least for plain PTX, to keep it
/// portable.
std::pair<int, int> preference(Architecture code, const Target& target);

Unit unpack_unit(const std::string& name, const Piece& piece);

/// Builds a unit from the pieces that suit `target` best. If none suits, uses the first piece, so
/// that the unit's symbols are known; `fit` rejects that unit later.
Unit choose_unit(const Contained& contained, const Target& target);

/// Throws BuildError, listing the available targets, unless `contained` has code for `target`.
void require_code_for(const Contained& contained, const Target& target);

}  // namespace cukiln::image
