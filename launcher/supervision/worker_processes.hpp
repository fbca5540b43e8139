#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ipc/segment.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant {

struct supervision {
  const signal_inbox& signals;  ///< Holding SIGCHLD and the signals that interrupt.
  nanoseconds patience;         ///< How long a worker may show no progress.
  std::size_t report_bytes = 16 << 10;
  bool has_programs = false;  ///< Their shepherds clean up even after a hung one.
  std::string log_path;       ///< Empty to keep the workers' output in memory.
  std::function<void(int pid)> before_killing;
};

/// The worker processes of one trial, and their segment. Every wait throws trial_failure if a
/// worker fails, dies, is stopped or hangs, and `interrupted` on a signal. Destroying the crew lets
/// the workers drain, and then stops them.
class crew {
 public:
  crew(std::string_view job_text, std::size_t workers, supervision rules);
  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;
  ~crew();

  /// Starts one process that hosts these workers.
  void start(command program, const std::vector<std::size_t>& workers);

  /// Until every worker has reached this phase.
  void await(phase target);
  void await(instant time);

  /// Until every process has exited cleanly.
  void await_exit();

  [[nodiscard]] control& controls() const { return shared_.controls(); }
  [[nodiscard]] const tally& counters_of(std::size_t worker) const {
    return shared_.slot_of(worker).counters();
  }

  /// Whatever `read` throws becomes a trial_failure that names the worker.
  void read_report(std::size_t worker, const std::function<void(const json&)>& read) const;

  [[nodiscard]] int pid_of(std::size_t worker) const { return workers_.at(worker).process->pid(); }

 private:
  struct watched {
    const child_process* process = nullptr;
    phase reached = phase::starting;
    std::uint64_t heartbeat = 0;
    instant last_progress;
    bool hung = false;
  };

  void watch(const std::function<bool()>& finished, nanoseconds interval);
  void inspect(std::size_t worker);
  [[noreturn]] void fail(std::size_t worker, const std::string& what,
                         const std::string& detail) const;
  [[nodiscard]] std::string with_log(const std::string& cause) const;
  void drain() const;

  supervision rules_;
  segment shared_;
  scratch_file log_;
  std::deque<child_process> processes_;
  std::vector<watched> workers_;
  bool exits_due_ = false;
};

}  // namespace cotenant
