#pragma once

#include <optional>
#include <string>

#include "ipc/system/descriptor.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

struct saving_options {
  std::optional<std::string> path;
  bool no_save = false;
  bool overwrite = false;
  bool resume = false;
  bool can_resume = true;
};

/// The results of the running command, in memory and, record by record, on disk.
class journal {
 public:
  /// Starts or resumes the file for a plan. Throws input_error rather than lose or mix results.
  journal(const results& planned, const saving_options& saving);

  /// Returns once the record is on disk. If it cannot be, the file keeps its whole records, the
  /// record is still added in memory, and std::system_error is thrown.
  void add(const json& record);

  /// The same, but keeps nothing in memory, for a command that may run for weeks.
  void store(const json& record);

  /// Adds a point to the plan, and returns its index.
  std::size_t add_point(const point& planned);

  [[nodiscard]] const results& contents() const { return contents_; }

  /// Empty with --no-save.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void open_file(const results& planned, const saving_options& saving);
  void add_plan(const results& planned);
  void append(const std::string& lines);

  results contents_;
  std::string path_;
  ipc::descriptor file_;
  std::uint64_t whole_bytes_ = 0;
};

/// Why this plan may not resume a stored file. Null if it may. The file's points are the ones that
/// will run, so none may start a program, or set a variable, that the plan does not.
std::optional<std::string> obstacle_to_resuming(const results& stored, const results& planned);

}  // namespace cotenant::launcher
