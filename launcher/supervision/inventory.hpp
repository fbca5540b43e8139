#pragma once

#include <map>
#include <vector>

#include "ipc/system/signals.hpp"
#include "launcher/system/child_process.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// In the order in which `backend auto` tries them.
inline constexpr std::array gpu_backends{backend_kind::cuda, backend_kind::hip};

/// The devices of this machine. Each back end is asked once, in a process of its own: the launcher
/// never opens a device, or it would count as a tenant.
class inventory {
 public:
  explicit inventory(const ipc::signal_inbox& signals) : signals_(&signals) {}

  const backend_status& status_of(backend_kind backend);

  /// Takes these for the machine's devices, instead of asking.
  void assume(const std::vector<device_info>& devices);
  [[nodiscard]] bool are_assumed() const { return are_assumed_; }

  /// What `auto` means here. Throws input_error where there is a GPU that cannot be used.
  backend_kind resolve(backend_kind asked);

  /// Throws input_error if it is not there.
  const device_info& device(backend_kind backend, int index);

  /// The environment by which a scenario is placed. If its workers join an MPS daemon that gives
  /// them a share of the SMs, that share stands in it as if the job had set it.
  environment site_variables(const model::scenario& scenario);

 private:
  [[nodiscard]] backend_status ask(backend_kind backend, const environment& variables) const;
  [[nodiscard]] backend_status describe(backend_kind backend);

  const ipc::signal_inbox* signals_;
  std::map<backend_kind, backend_status> known_;
  int daemon_percent_ = 100;
  bool are_assumed_ = false;
};

}  // namespace cotenant::launcher
