#pragma once

#include <functional>

#include "ipc/contract.hpp"
#include "workloads/program_driver.hpp"

namespace cotenant::workloads::command {

/// A driver's side of the barrier and of one window. It is what ipc::meter is to a worker that
/// takes its own queries, except that the program is attended to during every wait.
class driven_round {
 public:
  /// `check` is called after each look at the program, and throws if that has failed.
  driven_round(const driver_site& site, ipc::contract contract, std::function<void()> check);

  /// Waits at most this long for the program. Throws ipc::trial_abandoned.
  void attend(nanoseconds limit = std::chrono::milliseconds{20}) const;
  /// Attends to the program until this time. The wait does not count as a hang.
  void await(ipc::instant time) const;

  /// Waits at the barrier, and enters the phase of the first query.
  void await_start() const;
  /// After the first query: waits until the window is published.
  void await_window();
  /// The window as this tenant has it. It may still open anew, and its close may come later.
  [[nodiscard]] ipc::window window() const;
  /// Whether the load is to be kept up.
  [[nodiscard]] bool running() const { return site_->segment.controls().running(); }
  /// Tells the launcher that the window's last query has been counted.
  void finish_counting() const;

  /// Whether some worker has not finished its window. After the load has ended, that means it is
  /// starved.
  [[nodiscard]] bool others_are_counting() const;
  void report(const worker_result& result) const;
  /// Null once the run is over.
  [[nodiscard]] std::optional<ipc::contract> await_next() const;

  [[nodiscard]] const ipc::contract& contract() const { return contract_; }
  [[nodiscard]] ipc::tally& counters() const { return site_->slot().counters(); }

 private:
  const driver_site* site_;
  ipc::contract contract_;
  std::function<void()> check_;
  ipc::instant cpu_sampled_;
  nanoseconds cpu_used_{};
};

/// The ending of a program that should keep running. Null while it runs, in the foreground or as a
/// daemon.
std::optional<program_ending> unexpected_end_of(const supervised_program& program);

}  // namespace cotenant::workloads::command
