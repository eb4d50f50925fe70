// What `cukiln exec` adds to a program's start, and a kernel's time under it beside our own API's.

#include <cukiln/cukiln.hpp>

#include "measure.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace ck = cukiln;

namespace {

using Words = std::vector<std::string>;

std::string output_of(const Words& words) {
  const ck::CommandResult result = ck::run_command(words);
  if (!result.succeeded) throw ck::Error(words[0] + " failed: " + result.output);
  return result.output;
}

Words under_exec(Words words) {
  const std::string command = ck::path_within(ck::folder_of(ck::program_path()), "cukiln");
  words.insert(words.begin(), {command, "exec", "--device", "cpu", "--"});
  return words;
}

void compare_starts(const std::string& program) {
  const auto timed = [](const Words& words) {
    return [words] { return ck::bench::seconds_of([&] { output_of(words); }); };
  };
  const std::vector<double> times =
      ck::bench::medians({timed({"/bin/true"}), timed(under_exec({"/bin/true"})),
                          timed(under_exec({program, "256", "1"}))},
                         51);
  constexpr double target = 0.05;
  for (const auto& [what, seconds] : {std::pair{"added to a program without CUDA", times[1]},
                                      {"added, up to the end of a first kernel", times[2]}}) {
    ck::bench::report(what, seconds - times[0], "the limit", target, 1);
  }
}

void compare_kernels(const std::string& program, int count, int rounds) {
  const auto device = ck::Device::cpu();
  const auto saxpy = device.kernel(ck::Input::file("bench/kernels/saxpy.cu"), "saxpy");
  const auto launch = [&](const auto& x, const auto& y) {
    saxpy.launch({.grid = count / 256, .block = 256}, 2.0F, x, y, count);
    device.wait();
  };
  const auto own = [&] {
    const auto x = device.zeros<float>(count), y = device.zeros<float>(count);
    return ck::bench::medians({[&] { return ck::bench::seconds_of([&] { launch(x, y); }); }},
                              rounds)[0];
  };
  const auto unmodified = [&] {
    return std::stod(
        output_of(under_exec({program, std::to_string(count), std::to_string(rounds)})));
  };
  const std::vector<double> times = ck::bench::medians({unmodified, own}, 9);
  ck::bench::report("saxpy of " + std::to_string(count), times[0], "our own API", times[1], 1.05);
}

}  // namespace

int main() {
  const ck::TemporaryFolder folder;
  const std::string program = folder / "program";
  const std::string nvcc = ck::toolkit_info().nvcc;
  if (nvcc.empty()) throw ck::Error("this benchmark needs nvcc");
  output_of(under_exec({nvcc, "-std=c++20", "-O2", "bench/exec/program.cu", "-o", program}));
  compare_starts(program);
  compare_kernels(program, 1 << 16, 201);
  compare_kernels(program, 1 << 24, 11);
}
