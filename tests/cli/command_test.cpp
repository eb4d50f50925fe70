#include "cli/command.hpp"

namespace cukiln::test {
namespace {

class Command : public testing::Test {
 protected:
  Command() {
    scratch.write("fill.cu", "template <class T> __global__ void fill(T* out) { *out = 7; }");
    scratch.write("main.cu", "__device__ int f(int); __global__ void k(int* o) { *o = f(14); }");
    scratch.write("f.cu", "__device__ int f(int x) { return 3 * x; }");
  }
  Outcome cukiln(const std::string& words) const { return run_cukiln(scratch, words); }

  Scratch scratch;
};

TEST_F(Command, HelpNamesEveryCommandAndTheFormsOfArguments) {
  EXPECT_TRUE(has_all(cukiln("--help").output, {"run", "build", "inspect", "devices", "doctor"}));
  EXPECT_TRUE(has_all(cukiln("run --help").output, {"--grid", "in:f32x1024=iota", "Exit status"}));
  EXPECT_TRUE(has_all(cukiln("--version").output, {"cukiln 0."}));
}

TEST_F(Command, WrongUsageEndsWithStatusTwo) {
  EXPECT_TRUE(ends_with(cukiln(""), 2, {"Usage"}));
  EXPECT_TRUE(ends_with(cukiln("launch"), 2, {"launch", "--help"}));
  EXPECT_TRUE(ends_with(cukiln("run f.cu --block 1"), 2, {"--grid", "cukiln run --help"}));
  EXPECT_TRUE(ends_with(cukiln("build f.cu --target volta -o f.cubin"), 2, {"volta", "sm_90"}));
  EXPECT_TRUE(ends_with(cukiln("build f.cu --target sm_90 -o f.cu"), 2, {"overwritten"}));
  EXPECT_TRUE(ends_with(cukiln("build f.cu --target compute_90 -o f.cubin"), 2, {"sm_90"}));
}

TEST_F(Command, BuildsACubinThatInspectDescribes) {
  ASSERT_TRUE(ends_with(cukiln("build fill.cu -k 'fill<short>' --target sm_90 -o a.cubin"), 0));
  EXPECT_TRUE(has_all(cukiln("inspect a.cubin").output,
                      {"a cubin for sm_90", "fill<short>(short*)", "_Z4fillIsEvPT_", "registers"}));
}

TEST_F(Command, BuildsPtxAndLibrariesThatRun) {
  const std::string launch = " --device cpu --grid 1 --block 1 -- out:i32x1";
  ASSERT_TRUE(ends_with(cukiln("build main.cu f.cu --target sm_80 -o both.ptx"), 0));
  EXPECT_EQ(cukiln("run both.ptx" + launch).output, "0: i32[1] = 42\n");

  EXPECT_TRUE(ends_with(cukiln("build f.cu --target sm_80 -o f.ckimage"), 1, {"--relocatable"}));
  ASSERT_TRUE(ends_with(cukiln("build f.cu --target sm_80 --relocatable -o f.ckimage"), 0));
  EXPECT_EQ(cukiln("run main.cu f.ckimage" + launch).output, "0: i32[1] = 42\n");
}

TEST_F(Command, AFailedBuildLeavesTheOldOutput) {
  scratch.write("old.cubin", "old");
  EXPECT_TRUE(ends_with(cukiln("build main.cu --target sm_90 -o old.cubin"), 1, {"f(int)"}));
  EXPECT_EQ(read_file(scratch / "old.cubin"), "old");
}

TEST_F(Command, InspectShowsImportsAndTemplates) {
  EXPECT_TRUE(has_all(cukiln("inspect main.cu fill.cu").output,
                      {"kernel   k(int*)", "imports  f(int)", "template fill"}));
}

TEST_F(Command, CacheCountsAndClearsEntries) {
  const ScopedVariable folder("CUKILN_CACHE_DIR", scratch / "cache");
  cukiln("build fill.cu -k 'fill<int>' --target sm_90 -o a.cubin");
  EXPECT_TRUE(has_all(cukiln("cache").output, {scratch / "cache", "entries         1\n"}));
  cukiln("cache clear");
  EXPECT_TRUE(has_all(cukiln("cache info").output, {"entries         0\n"}));
}

TEST_F(Command, DevicesListsTheCpuWithoutColourInAPipe) {
  const std::string output = cukiln("devices").output;
  EXPECT_TRUE(has_all(output, {"cpu ", "capability      8.9"}));
  EXPECT_FALSE(contains(output, "\33"));
}

TEST_F(Command, DoctorTriesWhatIsInstalled) {
  const Outcome outcome = cukiln("doctor");
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_TRUE(has_all(outcome.output, {toolkit_info().nvrtc, "works           child launches"}));
}

TEST_F(Command, WithoutAToolkitPtxWorksAndTheCureIsGiven) {
  const ScopedVariable toolkit("CUKILN_TOOLKIT", scratch.path());
  EXPECT_TRUE(
      has_all(cukiln("doctor").output, {"Toolkit: none", scratch.path(), "pip install",
                                        "works           PTX", "not installed   CUDA C++"}));
  EXPECT_TRUE(
      ends_with(cukiln("build f.cu --target sm_90 -o f.cubin"), 1, {"NVRTC", "pip install"}));
}

TEST_F(Command, AFullDiskIsAnError) {
  EXPECT_TRUE(ends_with(cukiln("devices >/dev/full"), 1, {"No space"}));
}

TEST_F(Command, BuildTakesAnEndingInAnyLetterCase) {
  EXPECT_TRUE(ends_with(cukiln("build main.cu f.cu --target sm_80 -o K.CUBIN"), 0));
  EXPECT_TRUE(read_file(scratch / "K.CUBIN").starts_with("\177ELF"));
  EXPECT_TRUE(ends_with(cukiln("build f.cu --target sm_80 -o F.O"), 2, {"--relocatable"}));
}

TEST_F(Command, BuildWritesAKernelThatCannotRunOnlyToAnImage) {
  scratch.write("two.cu", "#include \"main.cu\"\n__global__ void whole() {}");
  EXPECT_TRUE(
      ends_with(cukiln("build two.cu --target sm_80 -o a.ckimage"), 0, {"warning", "f(int)"}));
  EXPECT_TRUE(
      ends_with(cukiln("build two.cu --target sm_80 -o a.cubin"), 1, {"f(int)", "kernel k"}));
}

TEST_F(Command, NamesAVendorsLibraryThatCrashesAndTheInputs) {
  std::filesystem::create_symlink(sibling_program("libfake_driver.so"), scratch / "libcuda.so.1");
  const ScopedVariable path("LD_LIBRARY_PATH", scratch.path()), crash("FAKE_CRASH", "1");
  EXPECT_TRUE(ends_with(cukiln("build main.cu f.cu --target sm_80 -o a.cubin"), 1,
                        {"libcuda.so.1 crashed", "main.cu, f.cu"}));
}

}  // namespace
}  // namespace cukiln::test
