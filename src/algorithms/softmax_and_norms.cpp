// Checks, plans and launches row-wise softmax, layer norm and RMS norm.

#include <algorithm>
#include <array>

#include "algorithms/row_functions.hpp"

namespace cukiln::algorithms {
namespace {

struct RowKernel {
  TracedRows rows;
  Pointer<double2> summaries;
  Pointer<float4> coefficients;
};

const char* name_of(RowFunction function) {
  return std::array{"softmax", "layer_norm", "rms_norm"}[static_cast<std::size_t>(function)];
}

void check_rows(const RowPass& pass) {
  const char* const name = name_of(pass.function);
  const auto& input = pass.input;
  if (input.is_transposed || pass.output.is_transposed) {
    refuse(name, std::string(input.is_transposed ? "the input" : "the output") +
                     " is transposed, but the elements of a row must be neighbours");
  }
  if (input.lines != pass.output.lines || input.length != pass.output.length) {
    refuse(name,
           "the input is " + shape_of(input) + ", but the output is " + shape_of(pass.output));
  }
  const Region output = region_of(pass.output);
  if (region_of(input) != output && overlap(region_of(input), output)) {
    refuse(name, "the output overlaps the input: they must be the same elements, or lie apart");
  }
  const auto check_columns = [&](const Buffer<const char>& buffer, const std::string& what) {
    const std::size_t size = buffer.size() / input.type.size;
    if (size != 0 && size != input.length) {
      refuse(name, "the size of the " + what + " is " + std::to_string(size) +
                       ", but the input is " + shape_of(input) + ": give one for each column");
    }
    if (overlap(region_of(buffer), output)) refuse(name, "the output overlaps the " + what);
  };
  check_columns(pass.weight, "weight");
  check_columns(pass.bias, "bias");
  if (!(pass.options.epsilon >= 0)) refuse(name, "epsilon must be 0 or more");
}

RowPlan plan_rows(const RowPass& pass) {
  const Region input = region_of(pass.input), output = region_of(pass.output);
  const std::size_t width =
      access_width(input.address | input.length | input.stride | output.address | output.stride |
                   pass.weight.address() | pass.bias.address());
  const std::size_t group = width / pass.input.type.size, groups = pass.input.length / group;
  constexpr std::size_t most_values = 32, largest_team = 1024;
  const std::size_t usual_groups = std::min<std::size_t>(64 / width, 16);
  if (pass.input.length > most_values * largest_team) {
    return {256, static_cast<int>(usual_groups), static_cast<int>(group)};
  }
  const std::size_t team = std::min(std::bit_ceil(divide_up(groups, usual_groups)), largest_team);
  return {static_cast<int>(team), static_cast<int>(divide_up(groups, team)),
          static_cast<int>(group)};
}

}  // namespace

void rows_with(const RowPass& pass, const RowPlan& plan) {
  const std::size_t rows = pass.input.lines;
  const std::size_t pieces = divide_up(pass.input.length, piece_size(plan));
  Buffer<double2> summaries;
  Buffer<float4> coefficients;
  const auto launch = [&](int team, std::size_t jobs, auto body) {
    const auto prepare = [&] { return RowKernel{{plan, pass}, summaries, coefficients}; };
    Team::launch(pass.device, pass.stream, name_of(pass.function), team, jobs, prepare, body);
  };
  if (pieces == 1) {
    return launch(plan.team, rows, [](const RowKernel& kernel, const Team& team) {
      RowPiece piece(kernel.rows, team);
      steps_of(kernel.rows.function).whole(piece);
    });
  }

  const Stream stream = stream_or_default(pass.device, pass.stream);
  summaries = pass.device.allocate<double2>(rows * pieces, stream);
  coefficients = pass.device.allocate<float4>(rows, stream);
  launch(plan.team, rows * pieces, [](const RowKernel& kernel, const Team& team) {
    RowPiece piece(kernel.rows, team);
    const Value<double2> summary = steps_of(kernel.rows.function).summarize(piece);
    CK_IF (team.member == 0) kernel.summaries[team.job] = summary;
  });
  launch(pieces <= 256 ? warp_size : 512, rows, [](const RowKernel& kernel, const Team& team) {
    const Value<float4> merged =
        steps_of(kernel.rows.function)
            .merge(kernel.rows, team, kernel.summaries + team.job * kernel.rows.pieces);
    CK_IF (team.member == 0) kernel.coefficients[team.job] = merged;
  });
  launch(plan.team, rows * pieces, [](const RowKernel& kernel, const Team& team) {
    RowPiece piece(kernel.rows, team);
    steps_of(kernel.rows.function).finish(piece, kernel.coefficients[piece.row]);
  });
}

}  // namespace cukiln::algorithms

void cukiln::detail::run_rows(const RowPass& pass) {
  algorithms::check_rows(pass);
  if (pass.input.lines == 0 || pass.input.length == 0) return;
  algorithms::rows_with(pass, algorithms::plan_rows(pass));
}
