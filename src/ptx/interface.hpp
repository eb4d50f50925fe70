#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::ptx {

/// What a PTX module declares, without its instructions: all that linking and launching need.
struct Interface {
  enum class Linkage { local, visible, weak, external };  // `.common` counts as weak.

  struct Parameter {
    std::string name;
    std::string type;      ///< As written, without the dot: `u64`; `b8` for an array of bytes.
    std::size_t size = 0;  ///< In bytes, of the whole array.
    std::size_t alignment = 0;
    bool is_array = false;
    bool is_pointer = false;  ///< It has the `.ptr` attribute.
  };

  struct Function {
    std::string name;
    Linkage linkage = Linkage::local;
    bool is_kernel = false;
    bool is_defined = false;     ///< It has a body here, or is an `.alias`.
    bool is_referenced = false;  ///< A body or an initialiser names it.
    std::vector<Parameter> parameters;
    std::array<unsigned, 3> required_block{};  ///< `.reqntid`; zeros if absent.
    std::array<unsigned, 3> max_block{};       ///< `.maxntid`; zeros if absent.
    std::array<unsigned, 3> grid_cluster{};    ///< Cluster size, with `.blocksareclusters`.
    int line = 0;
  };

  struct Variable {
    enum class Space { global, constant, shared, other };
    std::string name;
    Linkage linkage = Linkage::local;
    Space space = Space::global;
    std::size_t size = 0;
    bool is_referenced = false;
    int line = 0;
  };

  int version = 0;                  ///< 87 for `.version 8.7`.
  std::string target;               ///< The `sm_…` word of `.target`.
  std::vector<Function> functions;  ///< One for each name, however often it is declared.
  std::vector<Variable> variables;  ///< Those at module scope.
};

/// Reads the interface of `text`, passing over function bodies and directives that it does not
/// know. Throws BuildError, naming `file`, the line and the column, if the text is not PTX.
Interface read_interface(std::string_view text, std::string_view file);

}  // namespace cukiln::ptx
