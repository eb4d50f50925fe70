#include <cukiln/cache.hpp>
#include <cukiln/error.hpp>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "crash.hpp"
#include "watch.hpp"

namespace cukiln::cli {
namespace {

constexpr const char* run_help = R"(The kernel's arguments follow the --:
  2.5  -1  u32:7       a scalar; its type is the parameter's unless given
  f32:1,2,3,4          a struct or a vector type, by value
  null                 a null pointer
  progress:1000        a cukiln::Progress with this total
  in:f32=1,2,3         a buffer with these values
  in:f32x1024=iota     1024 elements: iota, random (seeded) or one repeated value
  in:x.npy             a buffer from a NumPy file
  in:u8=@data.bin      a buffer from raw bytes
  out:i32x4            a zeroed buffer, printed afterwards
  inout:...            filled as in:, printed as out:
Types: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64

Example:
  cukiln run saxpy.cu -k 'saxpy<float>' --grid 4 --block 256 -- \
      2.5 in:f32x1024=iota inout:f32x1024=1 1024

Exit status: 0 done; 1 an input cannot be read, built or loaded, or has no such kernel;
2 wrong usage or launch arguments; 3 the kernel faulted; 130 cancelled.
)";

constexpr const char* exec_help = R"(The program comes last: cukiln exec [OPTIONS] -- PROGRAM ARG...
Its children run on the CPU device too, and what it builds gets the shared CUDA runtime
and line information.

Example:
  cukiln exec -- nvcc saxpy.cu -o saxpy
  cukiln exec --check race -- ./saxpy

Exit status: the program's; 3 if a kernel faulted; 128 + N if signal N ended the program;
2, 126 or 127 if it did not start.
)";

template <class Command>
void execute_on_inputs(const Command& command) {
  report_tool_crashes(command.sources.files);
  execute(command);
}

/// An option that may be repeated, with one value each time.
CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& values,
                      const char* value_name, const char* help) {
  return app.add_option(name, values, help)->type_name(value_name)->allow_extra_args(false);
}

void add_checks(CLI::App& app, std::vector<std::string>& checks) {
  add_list(app, "--check", checks, "WHAT", "Also look for these, on the CPU device")
      ->delimiter(',')
      ->check(CLI::IsMember({"race", "uninitialized"}));
}

void add_source_options(CLI::App& app, Sources& sources) {
  BuildOptions& options = sources.options;
  app.add_option("FILE", sources.files, "CUDA C++, PTX, cubin, fatbin, object, archive or image")
      ->type_name("")
      ->required();
  app.option_defaults()->group("Compiling");
  add_list(app, "-I", sources.include_folders, "DIR", "Search DIR for headers");
  add_list(app, "-D", sources.defines, "NAME[=VALUE]", "Define a macro");
  add_list(app, "--flag", options.flags, "FLAG", "A flag of nvcc's: --flag=--use_fast_math");
  app.add_flag("--lto", options.lto, "Optimise across inputs");
  app.add_option("-O", options.optimization, "Optimisation level, 0 to 3")->type_name("N");
  app.add_option("--max-registers", options.max_registers, "For each thread")->type_name("N");
  app.add_flag("-G,--debug", options.debug, "Unoptimised code for a debugger");
  app.add_flag("--line-info", options.line_info, "Source lines for profilers");
  app.add_flag("-v,--verbose", options.verbose, "Print the compiler's and the linker's log");
  app.add_flag_callback("--no-cache", [&] { options.cache = false; }, "Compile anew");
  app.option_defaults()->group("Options");
}

void add_run(CLI::App& parent, RunCommand& run) {
  CLI::App& app = *parent.add_subcommand("run", "Build a kernel, launch it and print its outputs");
  app.footer(run_help)->callback([&] { execute_on_inputs(run); });
  app.add_option("-k,--kernel", run.kernel, "Needed if there are several, or for a template")
      ->type_name("NAME");
  app.add_option("--grid", run.grid, "In blocks")->type_name("X[,Y[,Z]]")->required();
  app.add_option("--block", run.block, "In threads")->type_name("X[,Y[,Z]]")->required();
  app.add_option("--cluster", run.cluster, "In blocks")->type_name("X[,Y[,Z]]");
  app.add_option("--shared", run.shared_bytes, "Dynamic shared memory")->type_name("BYTES");
  app.add_flag("--cooperative", run.cooperative, "Let the whole grid synchronise");
  app.add_option("--device", run.device, "auto (the default), cpu, cpu:sm_90, gpu or gpu:N")
      ->type_name("ID");
  add_checks(app, run.checks);
  add_list(app, "--save", run.saves, "INDEX=FILE", "Write a buffer (from 0) as .npy or raw bytes");
  app.add_flag("--progress", run.progress, "Draw a bar; Ctrl-C then skips the remaining blocks");
  app.add_flag("--profile", run.profile, "Count what each source line does, on the CPU device")
      ->excludes("--progress");
  app.add_flag("--time", run.time, "Report the times of the build and of the kernel");
  app.add_flag("--json", run.json, "Print one JSON object, with every value exact");
  add_source_options(app, run.sources);

  const auto add_limit = [&](const char* name, Limit limit, const char* unit, const char* help) {
    app.add_option(name, run.limits[limit], help)
        ->type_name(unit)
        ->group("Limits (K, M, G allowed)");
  };
  add_limit("--stack", Limit::stack_bytes, "BYTES", "For each thread");
  add_limit("--heap", Limit::heap_bytes, "BYTES", "For malloc in kernels");
  add_limit("--printf-buffer", Limit::printf_buffer_bytes, "BYTES", "For printf in kernels");
  add_limit("--pending-launches", Limit::pending_launches, "N", "Unfinished child launches");
}

CLI::App& add_exec(CLI::App& parent, ExecCommand& exec, int& status) {
  CLI::App& app =
      *parent.add_subcommand("exec", "Run an unmodified CUDA program on the CPU device");
  app.footer(exec_help)->callback([&] { status = execute(exec); });
  app.add_option("--device", exec.settings.device, "cpu (the default) or cpu:sm_90")
      ->type_name("ID");
  add_checks(app, exec.checks);
  app.add_option("--devices", exec.settings.device_count, "How many the program sees")
      ->type_name("N");
  app.add_flag("--profile", exec.settings.collect_counts, "Count what each source line does");
  app.add_flag("--leaks", exec.settings.list_leaks, "List the allocations that were never freed");
  return app;
}

/// The `--` after the options of `exec`, or else the first word that is none of them.
char** end_of_options(const CLI::App& exec, char** word, char** end) {
  for (; word != end && **word == '-' && std::string_view(*word) != "--"; ++word) {
    const CLI::Option* option = exec.get_option_no_throw(*word);
    if (option != nullptr && option->get_items_expected_min() > 0 && word + 1 != end) ++word;
  }
  return word;
}

void add_build(CLI::App& parent, BuildCommand& build) {
  CLI::App& app = *parent.add_subcommand("build", "Compile and link to a file, without a GPU");
  app.callback([&] { execute_on_inputs(build); });
  app.add_option("--target", build.targets,
                 "Such as sm_90, compute_90 (PTX alone), cpu or cpu:sm_90; for an image, also "
                 "several, as sm_80,sm_90")
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  app.add_option("-o,--output", build.output, "A .cubin, a .ptx, or else an image (.ckimage)")
      ->type_name("OUT")
      ->required();
  add_list(app, "-k,--kernel", build.sources.options.instantiate, "NAME",
           "A kernel that it must have, such as saxpy<float>");
  app.add_flag("--relocatable", build.sources.options.relocatable,
               "Make a library for later links");
  add_source_options(app, build.sources);
}

void add_inspect(CLI::App& parent, InspectCommand& inspect) {
  CLI::App& app =
      *parent.add_subcommand("inspect", "List kernels, signatures, targets, registers and imports");
  app.callback([&] { execute_on_inputs(inspect); });
  app.add_option("--target", inspect.target, "What to compile a source for")
      ->type_name("NAME")
      ->capture_default_str();
  add_list(app, "-k,--kernel", inspect.sources.options.instantiate, "NAME",
           "A template's instance to show");
  add_source_options(app, inspect.sources);
}

void add_cache(CLI::App& parent, std::string& action) {
  CLI::App& app = *parent.add_subcommand("cache", "Show or clear the compile cache");
  app.add_option("ACTION", action, "info is the default")->check(CLI::IsMember({"info", "clear"}));
  app.callback([&] {
    if (action == "clear") clear_cache();
    show_cache();
  });
}

int dispatch(int count, char** words) {
  CLI::App app("Runs CUDA kernels on a GPU, or on the CPU where there is none.", "cukiln");
  app.set_version_flag("--version", "cukiln " CUKILN_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  RunCommand run;
  ExecCommand exec;
  BuildCommand build;
  InspectCommand inspect;
  std::string cache_action;
  int status = done;
  add_run(app, run);
  const CLI::App& exec_app = add_exec(app, exec, status);
  add_build(app, build);
  add_inspect(app, inspect);
  app.add_subcommand("devices", "List the devices and their limits")->callback(show_devices);
  app.add_subcommand("doctor", "Show what is installed, what works, and the cure for the rest")
      ->callback([&] { status = run_doctor() ? done : bad_input; });
  add_cache(app, cache_action);
  app.footer("`cukiln COMMAND --help` describes a command.\n");

  // A kernel's or a program's arguments, such as -1, are not options.
  char** const end = words + count;
  const auto take_from = [&](char** mark) {
    count = static_cast<int>(mark - words);
    const bool is_dashes = mark != end && std::string_view(*mark) == "--";
    return std::vector<std::string>(is_dashes ? mark + 1 : mark, end);
  };
  const std::string_view name = count > 1 ? words[1] : "";
  if (name == "run") run.arguments = take_from(std::find(words, end, std::string_view("--")));
  if (name == "exec") exec.words = take_from(end_of_options(exec_app, words + 2, end));
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw ArgumentError(std::string(error.what()) + "\nSee `cukiln " +
                        (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`.");
  }
  if (!app.get_subcommands().empty()) return status;
  print_log(app.help());
  return wrong_usage;
}

int report(const char* message, ExitStatus status) {
  complain(message);
  return status;
}

}  // namespace
}  // namespace cukiln::cli

int main(int count, char** words) {
  using namespace cukiln::cli;
  try {
    return dispatch(count, words);
  } catch (const Cancelled& notice) {
    return report(notice.what(), cancelled);
  } catch (const cukiln::FaultError& error) {
    return report(error.what(), fault);
  } catch (const cukiln::ArgumentError& error) {
    return report(error.what(), wrong_usage);
  } catch (const std::bad_alloc&) {
    return report("the host is out of memory", bad_input);
  } catch (const std::exception& error) {
    return report(error.what(), bad_input);
  }
}
