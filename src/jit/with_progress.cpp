#include <cukiln/build.hpp>
#include <cukiln/detail/access.hpp>
#include <cukiln/error.hpp>
#include <cukiln/progress.hpp>

#include <algorithm>

#include "image/program.hpp"
#include "ptx/parse.hpp"
#include "ptx/print.hpp"
#include "ptx/progress/instrument.hpp"
#include "support/format.hpp"

namespace cukiln {
namespace {

/// `unit` with its PTX replaced by `text`, in which the kernel `symbol` also takes a Progress.
image::SharedUnit with_instrumented_ptx(const image::Unit& unit, std::string text,
                                        const std::string& symbol) {
  image::Unit changed{.name = unit.name,
                      .instances = unit.instances,
                      .templates = unit.templates,
                      .is_whole_program = unit.is_whole_program};
  image::set_ptx(changed, std::move(text));
  changed.kernels = unit.kernels;  // The source's own signatures say more than PTX does.
  std::ranges::find(changed.kernels, symbol, &Signature::symbol)
      ->parameters.push_back({.type = {TypeKind::record, 8, 8}, .spelling = "cukiln::Progress"});
  return image::seal(std::move(changed));
}

}  // namespace

Image with_progress(const Image& image, std::string_view kernel, const ProgressOptions& options) {
  const Signature& signature = image.kernel(kernel);
  const image::Program& program = *detail::Access::state(image);
  const auto refuse = [&](const char* what, const std::string& reason) {
    throw BuildError(formatted("{} cannot be {}: {}", signature.name, what, reason));
  };
  std::vector<ptx::Module> modules;
  for (const image::SharedUnit& unit : program.units) {
    if (unit->ptx.empty()) refuse("instrumented", unit->name + " holds no PTX");
    modules.push_back(ptx::parse_leniently(unit->ptx, unit->ptx_name()));
  }

  // A template's instance may be in several units, of which the linker takes any.
  std::vector<image::SharedUnit> units = program.units;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto found =
        std::ranges::find(modules[i].functions, signature.symbol, &ptx::Function::name);
    if (found == modules[i].functions.end() || !found->has_body) continue;
    const ptx::progress::Analysis analysis = ptx::progress::analyze(modules, modules[i], *found);
    if (!analysis.why_not_countable.empty()) refuse("instrumented", analysis.why_not_countable);
    if (options.cancellable && !analysis.why_not_cancellable.empty()) {
      refuse("cancelled safely", analysis.why_not_cancellable);
    }
    ptx::progress::instrument(modules[i], *found, analysis, options.cancellable);
    units[i] = with_instrumented_ptx(*units[i], ptx::print(modules[i]), signature.symbol);
  }
  const Image parts = detail::Access::make<Image>(
      image::make_program(program.target, true, std::move(units), nullptr), BuildLog());
  BuildOptions build_options = options.build;
  build_options.instantiate.push_back(signature.symbol);
  return build(Input::image(parts), program.target, build_options);
}

}  // namespace cukiln
