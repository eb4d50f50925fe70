#include <cukiln/inspect.hpp>

#include <climits>

#include "image/architecture.hpp"
#include "jit/answer.hpp"
#include "jit/toolkit/toolkit.hpp"

namespace cukiln::test {
namespace {

using testing::ElementsAre;

CUKILN_TEST_ANSWERS(ClustersAsBlocks);

/// The GPUs that a cubin, or else PTX, for `name` serves.
std::vector<int> served_by(const std::string& name) {
  const auto code = image::Architecture::of(Target(name));
  std::vector<int> gpus{50, 52, 53, 60, 61,  62,  70,  72,  75,  80,
                        86, 87, 89, 90, 100, 101, 103, 110, 120, 121};
  std::erase_if(gpus, [&](int gpu) {
    return !(name.starts_with("sm_") ? code.cubin_runs_on(gpu) : code.ptx_runs_on(gpu));
  });
  return gpus;
}

Input ptx_for(const std::string& target, const std::string& body = "ret;") {
  const char* version = target.starts_with("sm_1") ? "8.8" : "8.0";
  return Input::ptx(std::string("// .target sm_90\n.version ") + version + "\n.target " + target +
                    "\n.address_size 64\n.visible .entry k() { " + body + " }\n");
}

TEST(Architectures, AJetsonSharesNoMachineCodeWithItsNeighbours) {
  EXPECT_THAT(served_by("sm_50"), ElementsAre(50, 52));
  EXPECT_THAT(served_by("sm_60"), ElementsAre(60, 61));
  EXPECT_THAT(served_by("sm_70"), ElementsAre(70, 75));
  EXPECT_THAT(served_by("sm_72"), ElementsAre(72));
  EXPECT_THAT(served_by("sm_80"), ElementsAre(80, 86, 89));
  EXPECT_THAT(served_by("sm_87"), ElementsAre(87));
  EXPECT_THAT(served_by("sm_100"), ElementsAre(100, 103));
  EXPECT_THAT(served_by("sm_101"), ElementsAre(101, 110));
}

TEST(Architectures, ASuffixKeepsPtxToOneGpuOrOneFamily) {
  EXPECT_THAT(served_by("compute_100"), ElementsAre(100, 101, 103, 110, 120, 121));
  EXPECT_THAT(served_by("compute_100f"), ElementsAre(100, 103));
  EXPECT_THAT(served_by("compute_100a"), ElementsAre(100));
  EXPECT_THAT(served_by("compute_101f"), ElementsAre(101, 110));
  EXPECT_ERROR(ArgumentError, Target("sm_80a"), "sm_80a", "begins with sm_90");
  EXPECT_ERROR(ArgumentError, Target("sm_90f"), "sm_90f", "sm_100");
}

TEST(Suffixes, OfTheCodeBecomeTheImages) {
  const std::string wgmma = "wgmma.fence.sync.aligned;";
  EXPECT_EQ(build(ptx_for("sm_90", wgmma), Target("sm_90")).target().name(), "sm_90a");
  EXPECT_EQ(build(ptx_for("sm_90a"), Target("compute_90")).target().name(), "compute_90a");
  EXPECT_EQ(build(ptx_for("sm_90"), Target("sm_90")).target().name(), "sm_90");
}

TEST(Suffixes, AFamilyIsTriedFirstAndIsKeptOnceAskedFor) {
  if (jit::toolkit().number < 12090) GTEST_SKIP() << "families need CUDA 12.9";
  const std::string of_family = "tcgen05.fence::before_thread_sync;";
  const std::string of_one_gpu = ".reg .b32 a; .reg .f32 x; cvt.rs.f16x2.f32 a, x, x, a;";
  const Image family = build(ptx_for("sm_100", of_family), Target("sm_103"));
  EXPECT_EQ(family.target().name(), "sm_103f");
  EXPECT_EQ(inspect(Input::bytes(family.cubin(), "k.cubin")).code.at(0).target, "sm_103f");
  EXPECT_EQ(build(ptx_for("sm_100", of_one_gpu), Target("sm_100")).target().name(), "sm_100a");
  EXPECT_ERROR(BuildError, build(ptx_for("sm_100", of_one_gpu), Target("sm_100f")), "sm_100f");
  EXPECT_ERROR(BuildError, build(ptx_for("sm_100a"), Target("sm_100f")), "compute_100a", "sm_100f");
}

TEST(Suffixes, OfLtoIrReachTheLinker) {
  CUKILN_NEEDS_NVCC();
  const Scratch scratch;
  const Input object =
      scratch.nvcc("k.o", source_for("1"), "-dc -gencode arch=compute_90a,code=lto_90a");
  EXPECT_EQ(build(object, Target("sm_90")).target().name(), "sm_90a");
}

TEST(Toolkits, LeavePtxToTheDriverOfAGpuThatTheyDoNotKnow) {
  for (const auto& [name, since] :
       {std::pair{"sm_88", 13000}, {"sm_103", 12090}, {"sm_120", 12080}, {"sm_129", INT_MAX}}) {
    const Image image = build(Input::ptx(answer_ptx()), Target(name));
    EXPECT_EQ(image.cubin().empty(), jit::toolkit().number < since) << name;
    EXPECT_EQ(image.ptx().size(), 1U);
  }
}

constexpr int invalid_ptx = 218;

/// Only the driver's linker gives its errors a status.
int status_of_building(const Input& input, const char* target) {
  return thrown_by<BuildError>([&] { build(input, Target(target), {.cache = false}); })
      .details()
      .status;
}

/// Runs `body` in a process whose driver is for CUDA `version`, has one GPU of `capability`, and
/// refuses to link.
template <class Body>
void with_fake_driver(const char* version, const char* capability, Body body) {
  const Scratch scratch;
  std::filesystem::create_symlink(sibling_program("libfake_driver.so"), scratch / "libcuda.so.1");
  const ScopedVariable path("LD_LIBRARY_PATH", scratch.path()), driver("FAKE_VERSION", version),
      gpu("FAKE_CAPABILITY", capability),
      refusal("FAKE_cuLinkAddData_v2", std::to_string(invalid_ptx));
  in_new_process(body);
}

TEST(Toolkits, LeavePtxToADriverOfAnEarlierMajorVersion) {
  const jit::Toolkit newest = jit::find_toolkit(0);
  if (newest.number < 13000) GTEST_SKIP() << "needs a toolkit that is newer than CUDA 12";
  const ScopedVariable same_toolkit("CUKILN_TOOLKIT", newest.searched.back());
  with_fake_driver("12080", "86", [] {
    const Input input = Input::ptx(answer_ptx());
    EXPECT_EQ(status_of_building(input, "sm_86"), invalid_ptx);
    EXPECT_FALSE(build(input, Target("sm_80")).cubin().empty());  // That GPU is elsewhere.
  });
}

TEST(Toolkits, LeaveTheLinkToTheDriverOfANewerGpuThatIsHere) {
  with_fake_driver("13090", "129", [] {
    EXPECT_EQ(status_of_building(Input::cuda(source_for("1")), "sm_129"), invalid_ptx);
  });
}

TEST(SharedMemory, IsTheKernelsOwnOnEveryTarget) {
  const Input input = Input::ptx(R"(.version 7.0 .target sm_75 .address_size 64
    .extern .shared .b8 dynamic[];
    .visible .entry fixed() { .shared .align 4 .b8 own[256]; st.volatile.shared.u32 [own], 1; }
    .visible .entry none() { st.volatile.shared.u8 [dynamic], 1; })");
  for (const char* target : {"sm_80", "sm_90"}) {
    const Image image = build(input, Target(target));
    EXPECT_EQ(image.kernel("fixed").shared_bytes, 256U) << target;
    EXPECT_EQ(image.kernel("none").shared_bytes, 0U) << target;
  }
}

Input counting_clusters() {
  return Input::ptx(R"(.version 9.0 .target sm_90 .address_size 64
    .visible .entry k(.param .u64 out) .blocksareclusters .reqntid 32 .reqnctapercluster 2, 2 {
      .reg .b64 address; ld.param.u64 address, [out]; red.global.add.u32 [address], 1;
    })");
}

TEST_P(ClustersAsBlocks, MakeTheGridCountClusters) {
  if (is_gpu() && (!device().info().has_clusters || jit::toolkit().number < 13000)) {
    GTEST_SKIP() << "needs clusters and CUDA 13";
  }
  const Kernel kernel = device().kernel(counting_clusters());
  const auto threads_of = [&](const auto& shape) {
    const Buffer<int> out = device().zeros<int>(1);
    kernel.launch(shape, out);
    return out.download()[0];
  };
  EXPECT_EQ(threads_of(LaunchConfig{.grid = 3, .block = 32}), 3 * 4 * 32);
  EXPECT_EQ(threads_of(cover(128, 2)), 128 * 2);
  EXPECT_ERROR(ArgumentError, threads_of(LaunchConfig{.grid = {1, 40000}, .block = 32}), "80000");
}

TEST(Cubins, ShowThatTheirBlocksAreClusters) {
  if (jit::toolkit().number < 13000) GTEST_SKIP() << "needs CUDA 13";
  const Image image = build(counting_clusters(), Target("sm_90"));
  EXPECT_THAT(inspect(Input::bytes(image.cubin(), "k.cubin")).code.at(0).kernels.at(0).grid_cluster,
              ElementsAre(2, 2, 1));
}

}  // namespace
}  // namespace cukiln::test
