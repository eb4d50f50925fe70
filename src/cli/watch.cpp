#include "watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>

namespace cukiln::cli {
namespace {

std::atomic<const Progress*> cancellable_progress = nullptr;

void on_interrupt(int) {
  const Progress* progress = cancellable_progress.exchange(nullptr);
  if (progress == nullptr) _exit(128 + SIGINT);
  progress->cancel();  // NOLINT(bugprone-signal-handler): it is one atomic store.
}

/// No rate is shown before this many seconds: steps done before the timer began would skew it.
constexpr double shortest_sample = 0.2;

std::string show_rate(double rate) {
  constexpr std::array words{"", " thousand", " million", " billion", " trillion"};
  std::size_t word = 0;
  for (; rate >= 999.5 && word + 1 < words.size(); ++word) rate /= 1000;
  return fmt::format("{:.3g}{} a second", rate, words[word]);
}

std::string show_time_left(double seconds) {
  constexpr std::uint64_t minute = 60, hour = 60 * minute, day = 24 * hour;
  if (seconds < minute) return fmt::format("{:.2f} s left", seconds);
  if (seconds >= 100 * day) return "over 99 days left";
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < hour) return fmt::format("{} min {} s left", whole / minute, whole % minute);
  if (whole < day) return fmt::format("{} h {} min left", whole / hour, whole % hour / minute);
  return fmt::format("{} d {} h left", whole / day, whole % day / hour);
}

}  // namespace

std::string progress_line(std::uint64_t done, std::uint64_t total, const char* unit, double seconds,
                          bool is_cancelled) {
  constexpr std::size_t width = 24;
  const double share = done >= total ? 1 : static_cast<double>(done) / total;
  std::string line = fmt::format("[{:<{}}] {:3}%  {} / {} {}",
                                 std::string(static_cast<std::size_t>(share * width), '='), width,
                                 static_cast<int>(100 * share), done, total, unit);
  if (is_cancelled) return line + "  cancelling";
  if (done == 0 || seconds < shortest_sample) return line;
  line += "  " + show_rate(done / seconds);
  return done >= total ? line : line + "  " + show_time_left(seconds / share - seconds);
}

Watch::Watch(Progress progress, const char* unit, bool can_cancel)
    : progress_(std::move(progress)), unit_(unit) {
  cancellable_progress = can_cancel ? &progress_ : nullptr;
  std::signal(SIGINT, on_interrupt);
}

Watch::~Watch() { cancellable_progress = nullptr; }

void Watch::wait(bool draws) const {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const auto start = std::chrono::steady_clock::now();
  const auto draw = [&](std::uint64_t done, std::uint64_t total) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const std::string line =
        progress_line(done, total, unit_, elapsed.count(), progress_.is_cancelled());
    std::fprintf(stderr, is_terminal ? "\r%s\33[K" : "%s\n", line.c_str());
  };
  const auto end_line = [&] {
    if (draws && is_terminal) std::fputc('\n', stderr);
  };
  try {
    progress_.wait(draws ? Progress::Callback(draw) : nullptr, is_terminal ? 0.05 : 1);
  } catch (...) {
    end_line();
    throw;
  }
  end_line();
  if (!progress_.is_cancelled()) return;
  throw Cancelled(
      fmt::format("cancelled after {} of {} {}", progress_.done(), progress_.total(), unit_));
}

}  // namespace cukiln::cli
