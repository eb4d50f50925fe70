#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace cukiln::image {

/// A non-owning view of a 64-bit ELF file, with all sections and segments bounds-checked.
class Elf {
 public:
  struct Section {
    Elf64_Shdr header;
    std::string_view name;
    Bytes data;
  };

  explicit Elf(Bytes file);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }

  /// Throws InputError if there is no section `index`.
  const Section& section(std::size_t index) const;
  const Section* find(std::string_view name) const;

 private:
  bool occupies_file(const Elf64_Shdr& section) const;

  Bytes file_;
  Elf64_Ehdr header_;
  std::vector<Section> sections_;
};

/// The cubin that begins at `start`. It ends with its tables of sections and segments.
std::string_view cubin_at(const char* start);

}  // namespace cukiln::image
