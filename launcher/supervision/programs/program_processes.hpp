#pragma once

#include "ipc/system/descriptor.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/programs/program_log.hpp"
#include "launcher/supervision/programs/program_output.hpp"
#include "launcher/system/process_table.hpp"
#include "workloads/program_driver.hpp"

namespace cotenant::launcher {

/// The processes of a user's program. The supervisor inherits their orphans, so all its descendants
/// belong to the program. Destroying this kills them.
class program_processes final : public workloads::supervised_program {
 public:
  /// `mps` is the daemon whose client the program is to be, if it can be asked.
  program_processes(const ipc::segment& segment, std::size_t worker, model::secrets secrets,
                    std::optional<mps_control> mps);

  void start(const workloads::program_launch& launch) override;
  void attend(nanoseconds limit) override;
  [[nodiscard]] std::vector<int> descriptors() const override;
  void stop() override;
  [[nodiscard]] const std::optional<workloads::program_ending>& ending() const override {
    return ending_;
  }
  [[nodiscard]] bool has_processes() const override;
  [[nodiscard]] nanoseconds cpu_time() const override;
  [[nodiscard]] std::optional<int> listening_port() const override;

  /// Brings the log up to date. From then on, `on_line` is told nothing.
  void flush_log();

  /// Ends the GPU work of its MPS clients, which makes it safe to kill them. False if it has none.
  [[nodiscard]] bool terminate_mps_clients() const;

 private:
  void reap();
  void note_ending(int status);
  bool ends_within(nanoseconds limit);

  const ipc::segment* segment_;
  ipc::slot slot_;
  std::optional<mps_control> mps_;
  ipc::signal_inbox signals_;
  ipc::descriptor signal_arrives_;
  orphan_reaper orphans_;
  program_log log_;
  program_output output_;
  int pid_ = 0;
  bool is_stopping_ = false;
  std::optional<workloads::program_ending> ending_;
};

}  // namespace cotenant::launcher
