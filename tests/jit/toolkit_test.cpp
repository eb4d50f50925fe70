#include "jit/toolkit/toolkit.hpp"

#include "jit/answer.hpp"

namespace cukiln::test {
namespace {

/// Where an installation puts its parts.
struct Folders {
  std::string nvrtc, nvjitlink, runtime, headers;
};

void lay_out(const Scratch& scratch, const Folders& folders, const std::string& version) {
  const std::string major = version.substr(0, 2);
  scratch.write(folders.nvrtc + "/libnvrtc.so." + major, "");
  scratch.write(folders.nvrtc + "/libnvrtc-builtins.so." + version, "");
  scratch.write(folders.nvjitlink + "/libnvJitLink.so." + major, "");
  scratch.write(folders.runtime + "/libcudadevrt.a", "");
  scratch.write(folders.headers + "/cuda_runtime_api.h",
                "#define CUDART_VERSION  " + major + "0" + version.substr(3) + "0\n");
}

Folders together(const std::string& libraries, const std::string& headers) {
  return {libraries, libraries, libraries, headers};
}

TEST(Toolkit, IsFoundInEachLayout) {
#ifdef __aarch64__
  const std::string targets = "targets/sbsa-linux", debian = "lib/aarch64-linux-gnu";
#else
  const std::string targets = "targets/x86_64-linux", debian = "lib/x86_64-linux-gnu";
#endif
  const std::string wheels = "lib/python3.12/site-packages/nvidia/";
  for (const Folders& folders :
       {together(targets + "/lib", targets + "/include"), together("lib64", "include"),
        together(debian, "include"), together("lib", "include"),
        together(wheels + "cu13/lib", wheels + "cu13/include"),
        Folders{wheels + "cuda_nvrtc/lib", wheels + "nvjitlink/lib", wheels + "cuda_runtime/lib",
                wheels + "cuda_runtime/include"}}) {
    const Scratch scratch;
    lay_out(scratch, folders, "12.6");
    const ScopedVariable choice("CUKILN_TOOLKIT", scratch.path());
    const jit::Toolkit found = jit::find_toolkit(0);
    EXPECT_EQ(found.version, "12.6") << folders.nvrtc;
    EXPECT_EQ(found.nvjitlink, scratch / folders.nvjitlink + "/libnvJitLink.so.12");
    EXPECT_EQ(found.device_runtime, scratch / folders.runtime + "/libcudadevrt.a");
    EXPECT_EQ(found.include_folders, std::vector{scratch / folders.headers});
    EXPECT_EQ(jit::header_mismatch(found), "");
  }
}

TEST(Toolkit, OfSeveralIsOneThatTheDriverCanRun) {
  const Scratch scratch;
  lay_out(scratch, together("new/lib64", "new/include"), "13.0");
  lay_out(scratch, together("old/lib64", "old/include"), "12.4");
  const ScopedVariable no_choice("CUKILN_TOOLKIT", std::nullopt);
  const ScopedVariable home("CUDA_HOME", scratch / "new");
  const ScopedVariable path("CUDA_PATH", scratch / "old");
  EXPECT_EQ(jit::find_toolkit(13000).version, "13.0");
  EXPECT_EQ(jit::find_toolkit(12080).version, "12.4");
}

TEST(Toolkit, NeverMixesVersions) {
  const Scratch scratch;
  lay_out(scratch, together("lib64", "include"), "13.0");
  std::filesystem::rename(scratch / "lib64/libnvJitLink.so.13",
                          scratch / "lib64/libnvJitLink.so.12");
  scratch.write("include/cuda_runtime_api.h", "#define CUDART_VERSION 12040\n");
  const jit::Toolkit found = jit::toolkit_at(scratch.path(), 99);
  EXPECT_EQ(found.nvjitlink, "");
  EXPECT_TRUE(has_all(jit::header_mismatch(found), {"12.4", "13.0"}));
}

TEST(Toolkit, HasAnotherIdentityOnceAPartIsReplaced) {
  const Scratch scratch;
  lay_out(scratch, together("lib64", "include"), "13.0");
  const Hash before = jit::toolkit_at(scratch.path(), 99).identity;
  EXPECT_EQ(jit::toolkit_at(scratch.path(), 99).identity, before);
  scratch.write("lib64/libnvrtc.so.13", "patched");
  EXPECT_NE(jit::toolkit_at(scratch.path(), 99).identity, before);
}

TEST(Toolkit, ThatIsMissingSaysWhereItWasSoughtAndPtxStillRuns) {
  const ScopedVariable choice("CUKILN_TOOLKIT", "/nowhere");
  in_new_process([] {
    const Device device = why_no_gpu().empty() ? Device::gpu() : Device::cpu();
    EXPECT_ERROR(DeviceError, device.kernel(Input::cuda(source_for("1"))), "NVRTC", "/nowhere");
    EXPECT_EQ(answer_of(device, device.kernel(Input::ptx(answer_ptx()))), 42);
  });
}

}  // namespace
}  // namespace cukiln::test
