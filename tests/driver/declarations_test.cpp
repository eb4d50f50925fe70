#include "driver/api.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace cukiln {
namespace {

/// `scripts/install.sh --checks` puts the current headers of DLPack and NVTX here.
const std::string dlpack_folder = "../.toolkit/headers/tvm_ffi/include";
const std::string nvtx_folder = "../.toolkit/headers/nvidia/cu13/include";

void expect_compiles(const std::string& file, const std::vector<std::string>& folders) {
  std::string command = "${CXX:-c++} -std=c++20 -w -fsyntax-only -I../include -I../src";
  for (const std::string& folder : folders) command += " -I'" + folder + "'";
  const CommandResult result = run_command({"/bin/sh", "-c", command + " -x c++ driver/" + file});
  EXPECT_TRUE(result.succeeded) << result.output;
}

TEST(Declarations, AgreeWithTheToolkitsHeaders) {
  const ToolkitInfo toolkit = toolkit_info();
  std::vector<std::string> folders = toolkit.include_folders;
  for (const std::string& library : {toolkit.nvrtc, toolkit.nvjitlink}) {
    folders.push_back(path_within(folder_of(library), "../include"));  // As the wheels have them.
  }
  expect_compiles("against_toolkit.cpp.in", folders);
}

TEST(Declarations, AgreeWithDlpacksHeader) {
  if (!is_file(dlpack_folder + "/dlpack/dlpack.h")) GTEST_SKIP() << "needs DLPack 1";
  expect_compiles("against_dlpack.cpp.in", {dlpack_folder});
}

TEST(Declarations, AgreeWithNvtxsHeader) {
  if (!is_file(nvtx_folder + "/nvtx3/nvToolsExt.h")) GTEST_SKIP() << "needs NVTX";
  expect_compiles("against_nvtx.cpp.in", {nvtx_folder});
}

TEST(Declarations, AStatusIsStickyIfTheToolkitsHeaderSaysSo) {
  std::string header;
  for (const std::string& folder : toolkit_info().include_folders) {
    if (is_file(folder + "/cuda.h")) header = read_file(folder + "/cuda.h");
  }
  const std::size_t begin = header.find("typedef enum cudaError_enum");
  ASSERT_NE(begin, std::string::npos);
  const std::string list = header.substr(begin, header.find("} CUresult", begin) - begin);
  std::string comment;  // Without spaces and stars, so that line breaks do not matter.
  int statuses = 0;
  for (const std::string_view line : split(list, '\n')) {
    if (!trimmed(line).starts_with("CUDA_") || !contains(line, "=")) {
      comment += replaced(replaced(line, " ", ""), "*", "");
      continue;
    }
    const auto status =
        static_cast<CUresult>(leading_number(trimmed(line.substr(line.find('=') + 1))));
    const bool is_fatal = contains(comment, "terminatedandrelaunched") ||
                          contains(comment, "contextcannotbeused") ||
                          contains(comment, "uncorrectableECC");
    EXPECT_EQ(driver::is_sticky(status), is_fatal) << line;
    comment.clear();
    ++statuses;
  }
  EXPECT_GT(statuses, 80);
}

}  // namespace
}  // namespace cukiln
