#pragma once

#include <map>
#include <string>

#include "cpu/golden/trial.hpp"

namespace cukiln::golden {

/// What a trial gave.
struct Result {
  std::string bytes;  ///< The first `rows` of each column, one column after another.
  std::size_t rows = 0;
  std::uint64_t hash = 0;  ///< Of all the rows, if some are left out.
};

Result run(const Device& device, const Module& module, const Trial& trial);

/// Keeps the first rows and a hash. An approximate result stays whole, since no hash can judge it.
Result shortened(const Trial& trial, const Result& whole);

/// Where `ours`, a whole result, strays from the GPU's, with the operands; empty if nowhere.
std::string difference(const Trial& trial, const Result& ours, const Result& gpus);

/// A suite's results, as a compressed file.
class Record {
 public:
  Record() = default;
  explicit Record(const std::string& path);
  void save(const std::string& path, int compression) const;

  /// Of two trials with one name and the same operands, the first counts.
  void add(const Trial& trial, Result result) {
    results_.emplace(key_of(trial), std::move(result));
  }
  /// Null if the trial, with these operands, was not recorded.
  const Result* find(const Trial& trial) const;

 private:
  static std::uint64_t key_of(const Trial& trial);

  std::map<std::uint64_t, Result> results_;
};

/// Where a suite's record is, from the folder `tests`.
inline std::string record_path(const std::string& suite,
                               const std::string& folder = "cpu/golden/recorded") {
  return folder + '/' + suite + ".zst";
}

}  // namespace cukiln::golden
