#include <cukiln/log.hpp>

#include <atomic>

#include "jit/answer.hpp"
#include "support/bytes.hpp"
#include "support/text.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(Linking);

constexpr const char* triple_source = "__device__ int triple(int x) { return 3 * x; }";
constexpr const char* child_source = R"(
__global__ void child(int* out) { atomicAdd(out, 7); }
__global__ void k(int* out) { child<<<2, 3>>>(out); })";

Input caller() {
  return Input::cuda(source_for("triple(14)", "__device__ int triple(int);"), "caller.cu");
}
Input triple(const char* name = "triple.cu") { return Input::cuda(triple_source, name); }

Input as_ptx(const Input& source) {
  const Image image = build(source, Target("compute_75"), {.relocatable = true});
  return Input::ptx(std::string(image.ptx()[0].text), source.name() + ".ptx");
}

TEST_P(Linking, JoinsSourcesAndPtxWithEitherTool) {
  for (const LinkTool tool : {LinkTool::nvjitlink, LinkTool::driver}) {
    EXPECT_EQ(answer({caller(), triple()}, {.link_tool = tool}), 42);
    EXPECT_EQ(answer({caller(), as_ptx(triple())}, {.link_tool = tool}), 42);
    EXPECT_EQ(answer({as_ptx(caller()), triple()}, {.lto = true, .link_tool = tool}), 42);
    EXPECT_EQ(answer({caller(), triple()}, {.lto = true, .link_tool = tool}), 42);
    if (!is_gpu()) continue;
    const Image image = build({caller(), triple()}, device().target(), {.link_tool = tool});
    EXPECT_TRUE(has_all(image.log().info, {tool == LinkTool::driver ? "the driver" : "nvJitLink"}));
  }
}

TEST(LinkTimeOptimisation, InlinesAcrossInputs) {
  const Image image = build({caller(), triple()}, Target("compute_80"), {.lto = true});
  const std::string ptx(image.ptx().at(0).text);
  EXPECT_TRUE(has_all(ptx, {"42"}));
  EXPECT_FALSE(contains(ptx, "call.uni"));
}

TEST_P(Linking, TakesWhatNvccMakes) {
  CUKILN_NEEDS_NVCC();
  EXPECT_EQ(answer({caller(), scratch.nvcc("triple.o", triple_source, "-arch=sm_75 -dc")}), 42);
  EXPECT_EQ(answer({scratch.nvcc("k.fatbin", source_for("42"), "-arch=sm_75 -fatbin")}), 42);
  scratch.nvcc("unused.o", "__device__ int absent(); __global__ void u(int* o) { *o = absent(); }",
               "-arch=sm_75 -dc");
  scratch.shell("ar rcs lib.a unused.o triple.o");
  EXPECT_EQ(answer({Input::file(scratch / "lib.a"), caller()}), 42);
  if (!is_gpu()) return;

  const std::string arch = "-arch=" + device().target().name();
  EXPECT_EQ(answer({scratch.nvcc("k.cubin", source_for("42"), arch + " -cubin")}), 42);
  EXPECT_EQ(answer({caller(), scratch.nvcc("t.cubin", triple_source, arch + " -dc -cubin")}), 42);
  EXPECT_EQ(answer({caller(), scratch.nvcc("t.ltoir", triple_source, arch + " -dlto -dc -ltoir")}),
            42);
  EXPECT_EQ(
      answer({caller(), scratch.nvcc("lto.o", triple_source, arch + " -dlto -dc")}, {.lto = true}),
      42);
  EXPECT_EQ(answer({scratch.nvcc("child.ltoir", child_source, arch + " -dlto -dc -ltoir")}), 42);
}

TEST_P(Linking, NamesUndefinedAndDuplicateSymbolsWithTheirFiles) {
  EXPECT_ERROR(BuildError, answer({caller()}), "triple(int)", "caller.cu");
  EXPECT_ERROR(
      BuildError,
      answer({caller(), Input::cuda("__device__ int triple(long) { return 1; }", "near.cu")}),
      "triple(int)", "near.cu defines triple(long)");
  for (const bool lto : {false, true}) {
    EXPECT_ERROR(BuildError, answer({caller(), triple(), triple("again.cu")}, {.lto = lto}),
                 "triple(int)", "triple.cu", "again.cu");
  }
}

TEST_P(Linking, StaticsStayApartAndTemplatesMerge) {
  const std::string common = R"(
    template <class T> __device__ __noinline__ T same(T x) { return x; }
    static __device__ __noinline__ int own() { return OWN; })";
  const Input a =
      Input::cuda(source_for("same(own()) + b()", common + "__device__ int b();"), "a.cu");
  const Input b = Input::cuda(common + "__device__ int b() { return same(own()); }", "b.cu");
  EXPECT_EQ(answer({a.with({.defines = {{"OWN", 40}}}), b.with({.defines = {{"OWN", 2}}})}), 42);
}

TEST_P(Linking, AChildLaunchNeedsNoFlag) {
  const Input source = Input::cuda(child_source);
  EXPECT_EQ(answer({source}), 42);
  EXPECT_EQ(answer({source, triple()}, {.lto = true}), 42);
  EXPECT_EQ(answer({as_ptx(source)}), 42);
  EXPECT_EQ(answer({as_ptx(source)}, {.link_tool = LinkTool::driver}), 42);
  EXPECT_EQ(build(source, device().target()).kernels().size(), 2U);
  CUKILN_NEEDS_NVCC();
  EXPECT_EQ(answer({scratch.nvcc("child.o", child_source, "-arch=sm_75 -dc")}), 42);
}

TEST_P(Linking, ASavedImageServesAsAModuleOrALibrary) {
  build({caller(), triple()}, device().target()).save(scratch / "whole.ckimage");
  const Image whole = Image::load(scratch / "whole.ckimage");
  EXPECT_EQ(answer_of(device(), device().load(whole).kernel()), 42);
  EXPECT_EQ(whole.cubin().empty(), !is_gpu());
  EXPECT_EQ(whole.ptx().size(), 2U);

  for (const bool lto : {false, true}) {
    const Image library = build(triple(), device().target(), {.lto = lto, .relocatable = true});
    library.save(scratch / "library.ckimage");
    EXPECT_EQ(answer({caller(), Input::file(scratch / "library.ckimage")}, {.lto = lto}), 42);
    EXPECT_EQ(answer({caller(), Input::image(library)}), 42);
  }
}

TEST_P(Linking, AnImageForAnOlderTargetLoadsThroughItsPtx) {
  const Image image = build({caller(), triple()}, Target("sm_75"));
  EXPECT_EQ(answer_of(device(), device().load(image).kernel()), 42);
}

TEST_P(Linking, ALinkerKeepsItsLogAndGoesOnAfterAFailure) {
  Linker linker(device().target(), {.verbose = true});
  const std::string ptx(build(triple(), Target("compute_75"), {.relocatable = true}).ptx()[0].text);
  linker.add(caller());
  EXPECT_THROW(linker.complete(), BuildError);
  EXPECT_TRUE(has_all(linker.log().errors, {"triple(int)"}));
  EXPECT_ERROR(InputError, linker.add(Input::file(scratch / "absent.o")), "absent.o");

  linker.add(Input::bytes(as_span(ptx), "triple").with({.max_registers = 32}));
  EXPECT_EQ(answer_of(device(), device().load(linker.complete()).kernel()), 42);
  EXPECT_EQ(linker.log().errors, "");
  EXPECT_TRUE(has_all(linker.log().info, {"caller.cu", is_gpu() ? "registers" : "NVRTC"}));
  EXPECT_GT(linker.log().seconds, 0);
}

TEST_P(Linking, ABackgroundBuildGivesItsImageOrItsError) {
  const BackgroundBuild good({caller(), triple()}, device().target());
  const BackgroundBuild bad({caller()}, device().target());
  EXPECT_EQ(answer_of(device(), device().load(good.get()).kernel()), 42);
  EXPECT_TRUE(good.is_done());
  EXPECT_ERROR(BuildError, bad.get(), "triple(int)");
}

TEST(BackgroundBuilds, AreWaitedForWhenTheProcessEnds) {
  in_new_process([] {
    static std::atomic<bool> has_linked = false;
    set_log_hook([](LogLevel, std::string_view message) {
      if (message.starts_with("linking")) has_linked = true;
    });
    static const BackgroundBuild running({caller(), triple()}, Target("sm_80"), {.cache = false});
    // This runs before the destructor of `running`, as those of a compiler's statics do.
    std::atexit([] {
      if (!has_linked) std::_Exit(1);
    });
  });
}

TEST(Handles, ThatWereMovedFromSaySo) {
  const auto emptied = [](auto handle) {
    const auto taker = std::move(handle);
    return handle;  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  };
  const Input input = Input::ptx(answer_ptx());
  const Target cpu("cpu");
  const Image image = build(input, cpu);
  EXPECT_ERROR(ArgumentError, emptied(input).name(), "Input", "moved from");
  EXPECT_ERROR(ArgumentError, emptied(input).with({}), "moved from");
  EXPECT_ERROR(ArgumentError, build(emptied(input), cpu), "moved from");
  EXPECT_ERROR(ArgumentError, Linker(cpu).add(emptied(input)), "moved from");
  EXPECT_ERROR(ArgumentError, emptied(Linker(cpu).add(input)).complete(), "at least one input");
  EXPECT_ERROR(ArgumentError, emptied(BackgroundBuild({input}, cpu)).get(), "moved from");
  EXPECT_ERROR(ArgumentError, emptied(Device::cpu().load(image)).kernel(), "moved from");
  const Image empty = emptied(image);
  for (const std::function<void()>& use : std::vector<std::function<void()>>{
           [&] { empty.target(); }, [&] { empty.is_relocatable(); }, [&] { empty.cubin(); },
           [&] { empty.ptx(); }, [&] { empty.kernels(); }, [&] { empty.kernel(); },
           [&] { empty.bytes(); }, [&] { Input::image(empty); },
           [&] { Device::cpu().load(empty); }}) {
    EXPECT_ERROR(ArgumentError, use(), "Image", "moved from");
  }
}

}  // namespace
}  // namespace cukiln::test
