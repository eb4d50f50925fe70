// CUDA's maths library is PTX too, and leans on the approximate instructions.

#include <sstream>

#include "cpu/golden/trial.hpp"
#include "support/format.hpp"

namespace cukiln::golden {
namespace {

constexpr std::size_t maths_rows = 256;

struct MathsFamily {
  double ulps;
  const char* expressions;  // In x, y and z, and `#` for the `f` of a float function's name.
  double absolute = 0;
};

// An approximate function may differ by twice the largest error that the CUDA programming guide
// gives for its family, since the devices may err in opposite directions.
constexpr MathsFamily maths_families[] = {
    {0,
     "x/y sqrt#(x) fma#(x,y,z) fmod#(x,y) remainder#(x,y) fdim#(x,y) fmin#(x,y) fmax#(x,y) "
     "floor#(x) ceil#(x) trunc#(x) round#(x) rint#(x) nearbyint#(x) logb#(x) ilogb#(x) "
     "nextafter#(x,y) copysign#(x,y) ldexp#(x,int(y)) scalbn#(x,int(y)) llrint#(x) llround#(x) "
     "frexp#(x,&n) (frexp#(x,&n),n) modf#(x,&z) remquo#(x,y,&n)"},
    {4,
     "rsqrt#(x) cbrt#(x) rcbrt#(x) exp#(x) exp2#(x) exp10#(x) expm1#(x) log#(x) log2#(x) "
     "log10#(x) log1p#(x) sin#(x) cos#(x) sinpi#(x) cospi#(x) (sincos#(x,&y,&z),y) asin#(x) "
     "acos#(x) atan#(x) cosh#(x) tanh#(x) erf#(x) erfinv#(x) rhypot#(x,y) rnorm3d#(x,y,z)"},
    {8,
     "tan#(x) atan2#(x,y) sinh#(x) asinh#(x) acosh#(x) atanh#(x) pow#(x,y) hypot#(x,y) "
     "norm3d#(x,y,z) erfc#(x) erfcinv#(x) erfcx#(x)"},
    {16,
     "normcdf#(x) normcdfinv#(x) tgamma#(x) lgamma#(fabs#(x)) cyl_bessel_i0#(x) cyl_bessel_i1#(x)"},
    {18, "j0#(x) j1#(x) y0#(x) y1#(x)", 2},
};

/// The Bessel functions have an absolute bound.
double absolute_bound(const MathsFamily& family, Type type) {
  return family.absolute * (type == Type::f32 ? 2.2e-6 : 5e-12);
}

void add_function(const MathsFamily& family, std::string expression, Type type, std::string& source,
                  std::vector<Trial>& trials) {
  for (std::size_t mark = 0; (mark = expression.find('#')) != std::string::npos;) {
    expression.replace(mark, 1, type == Type::f32 ? "f" : "");
  }
  const char* const real = type == Type::f32 ? "float" : "double";
  Trial trial{.name = formatted("{} {}", real, expression),
              .kernel = formatted("function_{}", trials.size()),
              .rows = maths_rows,
              .config = {.grid = 2, .block = maths_rows / 2},
              .results = {Layout::of(type)},
              .tolerance = {family.ulps, absolute_bound(family, type), true}};
  for (std::size_t place = 0; place < 3; ++place) {
    trial.operands.push_back(
        &operand_column(Layout::of(type), Values::moderate, place, maths_rows));
  }
  source += formatted(R"(
    extern "C" __global__ void {0}(const {1}* in, {1}* out) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x, n;
      {1} x = in[i], y = in[i + {2}], z = in[i + 2 * {2}];
      out[i] = {3};
    }})",
                      trial.kernel, real, maths_rows, expression);
  trials.push_back(std::move(trial));
}

std::vector<Batch> build_maths(const Target& target) {
  std::string source;
  std::vector<Trial> trials;
  for (const MathsFamily& family : maths_families) {
    std::istringstream expressions(family.expressions);
    for (std::string expression; expressions >> expression;) {
      for (const Type type : {Type::f32, Type::f64}) {
        add_function(family, expression, type, source, trials);
      }
    }
  }
  return {{build(Input::cuda(source, "maths.cu"), target, {.cache = false}), std::move(trials)}};
}

}  // namespace

Suite maths_suite() { return {"maths", build_maths, true}; }

}  // namespace cukiln::golden
