#include "algorithms/gemm/kernel.hpp"

#include "algorithms/gemm/result.hpp"

namespace cukiln::algorithms {
namespace {

namespace tl = tiles;

/// A GemmScale in a kernel. Constructed in the prologue.
class ScaleFactors {
 public:
  ScaleFactors(const GemmScale& scale, std::size_t first, std::size_t count)
      : traits_({!scale.factors.empty(), scale.step != 0}),
        factors_(scale.factors.slice(first * scale.step)),
        batch_step_(size_argument(scale.batch_step)),
        last_(static_cast<int>(count - 1)) {}

  bool is_common() const { return traits_.exists && !traits_.varies; }
  bool varies() const { return traits_.varies; }
  Value<float> common() const { return *factors_; }

  /// Multiplies each element by the factor of its index.
  template <class T>
  void apply(tl::Registers<T>& sum, const Value<int>& batch,
             const tl::Registers<int>& indices) const {
    const Pointer<const float> own = factors_ + batch * batch_step_;
    sum = tl::map(
        [](const auto& x, const auto& factor) { return x * factor; }, sum,
        tl::map([&](const auto& i) -> Value<float> { return own[min(i, last_)]; }, indices));
  }

 private:
  struct Traits {
    bool exists, varies;
  };

  Specialized<Traits> traits_;
  Pointer<const float> factors_;
  Index batch_step_;
  Value<int> last_;
};

struct GemmTraits {
  int rows, columns, across, consumers;
  int is_split, is_batched, is_tf32, has_alpha;

  int down() const { return consumers / across; }
};

/// A block's work: a tile of one matrix of the batch, over some of the terms.
struct GemmJob {
  Value<int> row, column;
  Value<int> split, batch, outer, inner;
  Value<int> first_step, steps;
};

template <class T>
class GemmKernel {
 public:
  GemmKernel(const GemmPlan& plan, const GemmProblem& gemm, const AnyTensor<char>* parts)
      : traits_({plan.rows, plan.columns, plan.across, plan.consumers, parts != nullptr,
                 gemm.batches() > 1, gemm.is_tf32, gemm.alpha != 1}),
        a_(gemm.a, plan.rows, plan.k_bytes / static_cast<int>(gemm.a.type.size)),
        b_(gemm.b, plan.k_bytes / static_cast<int>(gemm.a.type.size), plan.columns,
           {.multicast = true}),
        c_(parts != nullptr ? *parts : gemm.c, plan.rows / traits_.down(),
           plan.columns / plan.across),
        a_scale_(gemm.a_scale, gemm.first_row, gemm.c.rows()),
        b_scale_(gemm.b_scale, gemm.first_column, gemm.c.columns()),
        alpha_(gemm.alpha),
        steps_(static_cast<int>(steps_of(plan, gemm))),
        split_steps_(static_cast<int>(divide_up(steps_of(plan, gemm), plan.splits))),
        batches_(static_cast<unsigned>(gemm.batches())),
        inner_batches_(static_cast<unsigned>(gemm.c.shape[1])) {
    if (parts == nullptr && (gemm.beta != 0 || gemm.has_epilogue)) result_.emplace(gemm);
  }

  void run() const {
    tl::Pipeline stages(a_, b_);
    const auto produce = [&](const GemmJob& job) {
      CK_FOR (k, job.first_step, job.first_step + job.steps, Unroll{1}) {
        stages.load(a_.tile(job.outer, job.inner, job.row, k),
                    b_.tile(job.outer, job.inner, k, job.column));
      }
    };
    const auto consume = [&](const GemmJob& job, const Value<unsigned>& consumer) {
      const int down = traits_.down(), across = traits_.across;
      const Value<int> row = consumer / across, column = consumer - row * across;
      tl::Registers<T> sum(traits_.rows / down, traits_.columns / across);
      const Value<int> tile_row = job.row * down + row, tile_column = job.column * across + column;
      if (result_) {
        result_->prefetch(job.outer, job.inner, tile_row, tile_column, sum.rows(), sum.columns());
      }
      stages.consume(job.steps, [&](const tl::Shared& x, const tl::Shared& y) {
        return tl::start_mma(sum, x.row_part(row, down), y.column_part(column, across),
                             {.tf32 = traits_.is_tf32 != 0});
      });
      finish(sum, job, tile_row, tile_column);
    };
    tl::specialize([&] { tl::for_each_tile([&](const tl::Place& at) { produce(job_at(at)); }); },
                   [&](const Value<int>& consumer) {
                     tl::for_each_tile([&](const tl::Place& at) { consume(job_at(at), consumer); });
                   });
  }

 private:
  GemmJob job_at(const tl::Place& place) const {
    GemmJob job{place.row, place.column, 0, 0, 0, 0, 0, steps_};
    if (traits_.is_split) job.split = place.batch;
    if (traits_.is_batched) {
      if (traits_.is_split) job.split = place.batch / batches_;
      job.batch = place.batch - job.split * batches_;
      job.outer = job.batch / inner_batches_;
      job.inner = job.batch - job.outer * inner_batches_;
    }
    if (traits_.is_split) {
      job.first_step = job.split * split_steps_;
      job.steps = min(split_steps_, steps_ - job.first_step);
    }
    return job;
  }

  /// `row` and `column` count tiles of the sum's size.
  void finish(tl::Registers<T>& sum, const GemmJob& job, const Value<int>& row,
              const Value<int>& column) const {
    if (traits_.has_alpha || a_scale_.is_common() || b_scale_.is_common()) {
      Value<T> factor = alpha_;
      if (a_scale_.is_common()) factor *= a_scale_.common();
      if (b_scale_.is_common()) factor *= b_scale_.common();
      sum = tl::map([&](const auto& x) { return x * factor; }, sum);
    }
    if (a_scale_.varies()) {
      a_scale_.apply(sum, job.batch, tl::row_indices(sum.rows(), row * sum.rows()));
    }
    if (b_scale_.varies()) {
      b_scale_.apply(sum, job.batch, tl::column_indices(sum.columns(), column * sum.columns()));
    }
    if (traits_.is_split) return tl::store(c_.tile(job.split, job.batch, row, column), sum);
    const auto to = c_.tile(job.outer, job.inner, row, column);
    if (!result_) return tl::store(to, sum);
    tl::store(to, sum, [&](const Value<T>& value, const Index& i, const Index& j) {
      return (*result_)(value, job.outer, job.inner, i, j);
    });
  }

  Specialized<GemmTraits> traits_;
  tl::Source a_, b_;
  tl::Destination c_;
  ScaleFactors a_scale_, b_scale_;
  Value<T> alpha_;
  Value<int> steps_, split_steps_;
  Value<unsigned> batches_, inner_batches_;
  std::optional<GemmResult<T>> result_;
};

}  // namespace

void launch_gemm(const GemmPlan& plan, const GemmProblem& gemm, const AnyTensor<char>* parts) {
  const tl::Config config{
      .grid = {divide_up(gemm.c.rows(), plan.rows), divide_up(gemm.c.columns(), plan.columns),
               gemm.batches() * plan.splits},
      .consumers = plan.consumers,
      .cluster = plan.cluster,
      .resident_blocks = plan.resident_blocks,
      .stream = gemm.stream,
      .capability = plan.capability};
  const auto kernel = [&] {
    if (gemm.sum_type() == type_of<float>) return trace_body(GemmKernel<float>(plan, gemm, parts));
    trace_body(GemmKernel<double>(plan, gemm, parts));
  };
  tl::launch(*gemm.device, config, kernel, {.name = "gemm"});
}

}  // namespace cukiln::algorithms
