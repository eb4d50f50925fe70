#pragma once

#include <cukiln/counts.hpp>
#include <cukiln/input.hpp>

#include <map>
#include <memory>
#include <mutex>

namespace cukiln::runtime {

/// Finds the text of counted lines, in files and in the sources that were given from memory.
class SourceTexts {
 public:
  /// Keeps those of `inputs` that no file holds.
  void remember(const std::vector<Input>& inputs);
  /// Fills in the `source` of the lines that have none, and puts the worst first.
  CountReport report_on(std::vector<LineCounts> lines) const;

 private:
  std::string text_of(const std::string& file) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const std::string>> texts_;
};

}  // namespace cukiln::runtime
