#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ipc/observer_messages.hpp"
#include "ipc/segment.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/supervision/observers/observer_inbox.hpp"
#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::launcher {

struct supervision_rules {
  const ipc::signal_inbox& signals;  ///< Holding SIGCHLD and the signals that interrupt.
  nanoseconds hang_timeout;          ///< How long a worker may show no progress.
  std::size_t report_bytes = 16 << 10;
  bool supervised = false;  ///< Some workers have supervisors, which clean up even after a hang.
  std::string log_path;     ///< Empty to keep the workers' output in memory.
  std::function<void(int pid)> before_killing;
};

/// The rules for a worker that only lists devices. A driver that is not kept loaded takes several
/// seconds for each GPU.
inline supervision_rules describing_rules(const ipc::signal_inbox& signals) {
  return {.signals = signals, .hang_timeout = std::chrono::minutes{2}, .report_bytes = 1 << 20};
}

/// The worker processes of one trial, and their segment. Every wait throws trial_failure if a
/// worker fails, dies, is stopped or hangs, and `interrupted` on a signal. Destroying this object
/// lets the workers drain, and then stops them.
class worker_processes {
 public:
  worker_processes(std::string_view job_text, std::size_t workers, supervision_rules rules);
  worker_processes(const worker_processes&) = delete;
  worker_processes& operator=(const worker_processes&) = delete;
  ~worker_processes();

  /// Starts one process that hosts these workers.
  void start(command program, const std::vector<std::size_t>& workers);

  /// Until every worker that has been started has reached this phase.
  void await(ipc::phase target);
  void await(ipc::instant time);

  /// Until all of `workers` have reached this phase, or the time has come. True if they have.
  bool await(ipc::phase target, const std::vector<std::size_t>& workers,
             ipc::instant time = ipc::instant::max());

  /// Until all of `workers` have reached this phase, but for at most `limit` after the first has.
  void await_stragglers(ipc::phase target, const std::vector<std::size_t>& workers,
                        nanoseconds limit);
  /// Begins another round on workers that have reported, and waits until all have read this text.
  void begin_round(std::string_view job_text);
  /// Gives the observers an order, and returns the answer of each process that has one inside.
  std::vector<ipc::observer_message> ask_observers(ipc::observer_order order);

  /// Until every worker is held by its observer. It fails if one reaches the barrier instead, or if
  /// the host has fewer bytes of memory left meanwhile.
  void await_hold(std::int64_t least_free_memory);

  /// Lets held workers go on. The time for which they were held does not count as a hang.
  void release();

  /// Until every process has exited cleanly.
  void await_exit();

  [[nodiscard]] ipc::control& controls() const { return segment_.controls(); }
  [[nodiscard]] const ipc::tally& counters_of(std::size_t worker) const {
    return segment_.slot_of(worker).counters();
  }

  [[nodiscard]] const ipc::query_starts& starts_of(std::size_t worker) const {
    return segment_.slot_of(worker).state().starts;
  }

  /// Starts a section of the programs' log.
  void head_log(const std::string& heading) const;
  [[nodiscard]] observer_inbox& observers() {
    observers_.receive();
    return observers_;
  }

  [[nodiscard]] nanoseconds hang_timeout() const { return rules_.hang_timeout; }

  /// Whatever `read` throws becomes a trial_failure that names the worker.
  void read_report(std::size_t worker, const std::function<void(const json&)>& read) const;

  [[nodiscard]] int pid_of(std::size_t worker) const { return workers_.at(worker).process->pid(); }

 private:
  struct watched {
    const child_process* process = nullptr;
    ipc::phase reached = ipc::phase::starting;
    std::uint64_t heartbeat = 0;
    ipc::instant last_progress;
    bool hung = false;
  };

  void watch(const std::function<bool()>& finished, nanoseconds interval);
  void await_all(const std::function<bool(std::size_t worker)>& holds);
  void inspect(std::size_t worker);
  [[noreturn]] void fail_as_hung(std::size_t worker);
  [[noreturn]] void fail(std::size_t worker, const std::string& what,
                         const std::string& detail) const;
  [[nodiscard]] std::string own_output() const;
  void drain() const;

  supervision_rules rules_;
  ipc::segment segment_;
  scratch_file log_;
  observer_inbox observers_;
  std::optional<orphan_reaper> orphans_;  ///< For what a killed supervisor leaves behind.
  std::deque<child_process> processes_;
  std::vector<watched> workers_;
  bool exits_due_ = false;
  bool has_mentioned_wait_ = false;
};

}  // namespace cotenant::launcher
