// Stands in for a worker in end-to-end tests. It is the host back end, but goes wrong as FAULT says
// ("crash@500": at its 500th launch), or as TRAP says (a phase's number @ a signal's @ the worker
// that lags), and poses as a GPU if it is named as CUDA's worker.

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <fmt/format.h>

#include "model/scenario/variables.hpp"
#include "model/support/text.hpp"
#include "tests/faulty/faulty_device.hpp"
#include "tests/faulty/phase_trap.hpp"
#include "worker/roles.hpp"

namespace cotenant::testing {
namespace {

std::string variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// The stand-in for the driver gives the same for the first device.
std::string uuid_at(int index) {
  return fmt::format("GPU-{:0>31}{}", variable("STAND_IN_MACHINE"), index);
}

bool misbehave(const std::string& fault) {
  if (fault == "crash") {
    std::abort();
  }
  if (fault == "exit") {
    std::_Exit(0);
  }
  if (fault == "oom") {
    throw std::bad_alloc{};
  }
  if (fault == "hang") {
    std::this_thread::sleep_for(std::chrono::minutes{2});
  }
  return fault != "wrong";
}

int claimed_units(int real) {
  return variable("UNITS").empty() ? real : std::stoi(variable("UNITS"));
}

/// Like NVIDIA's driver, it shows an MPS client only its share of the SMs: the lower of its own and
/// the daemon's.
int units_seen(int units) {
  const std::string pipe = variable(mps_pipe_variable);
  if (!std::filesystem::exists(pipe)) {
    return units;
  }
  double percent = 100;
  std::ifstream{pipe + "/percent"} >> percent;
  const std::string own = variable(mps_percent_variable);
  return std::max(
      static_cast<int>(units * std::min(percent, own.empty() ? 100 : std::stod(own)) / 100), 1);
}

class faulty_backend final : public device::backend {
 public:
  explicit faulty_backend(bool poses_as_cuda) : poses_as_cuda_(poses_as_cuda) {
    if (const auto trap = split(variable("TRAP"), '@'); trap.size() == 3) {
      trap_.emplace(variable(ipc::segment_variable), parse_count(variable(ipc::slots_variable)),
                    static_cast<ipc::phase>(parse_count(trap[0])), parse_count(trap[1]),
                    parse_count(trap[2]));
    }
  }
  ~faulty_backend() override { pass_trap(); }

  [[nodiscard]] backend_kind kind() const override {
    return poses_as_cuda_ ? backend_kind::cuda : backend_kind::host;
  }

  std::vector<device_info> describe() override {
    auto devices = real_->describe();
    if (!poses_as_cuda_) {
      return devices;
    }
    devices.resize(2, devices.front());
    for (int index = 0; device_info & each : devices) {
      each.backend = kind();
      each.uuid = uuid_at(index);
      each.index = index++;
      if (const std::string claimed = variable("GRANULARITY"); !claimed.empty()) {
        each.mask_granularity = std::stoi(claimed);
      }
      each.units = units_seen(claimed_units(each.units));
      each.maskable_units = std::min(each.maskable_units, each.units);
      each.exclusive = !variable("EXCLUSIVE").empty();
    }
    return devices;
  }

  std::unique_ptr<device::context> open(const device::device_request& request) override {
    pass_trap();
    auto opened = std::make_unique<faulty_device>(real_->open(request));
    opened->faults.on_any_call = [this] { pass_trap(); };
    const auto fault = split(variable("FAULT"), '@');
    // Only the last of two workers fails, so that a message has to name the right one.
    if (fault.size() == 2 && variable(ipc::slots_variable) != "0") {
      opened->faults.on_launch = [fault, launches = 0]() mutable {
        return ++launches < parse_count(fault[1]) || misbehave(fault[0]);
      };
    }
    if (poses_as_cuda_) {
      const std::string pipe = variable(mps_pipe_variable);
      const bool has_daemon = std::filesystem::exists(pipe);
      // A daemon shows its clients only its own devices.
      std::string own_devices;
      std::ifstream{pipe + "/../devices"} >> own_devices;
      opened->claimed.id =
          own_devices.empty() ? uuid_at(request.index)
                              : split(own_devices, ',').at(static_cast<std::size_t>(request.index));
      opened->claimed.units = units_seen(claimed_units(opened->claimed.units));
      opened->claimed.mps_client =
          (has_daemon && fault[0] != "no-daemon") || fault[0] == "stray-daemon";
      std::ofstream{variable("LIMITS_FILE")} << variable(mps_percent_variable) << ' '
                                             << variable(mps_priority_variable) << ' '
                                             << variable(mps_protocol_variable);
      if (has_daemon) {
        std::ofstream{pipe + "/client-" + std::to_string(getpid())}
            << variable(cuda_visibility_variable);
      }
    }
    return opened;
  }

 private:
  void pass_trap() const {
    if (trap_) {
      trap_->pass();
    }
  }

  std::unique_ptr<device::backend> real_ = device::make_backend();
  bool poses_as_cuda_;
  std::optional<phase_trap> trap_;
};

}  // namespace
}  // namespace cotenant::testing

int main(int argc, char** argv) {
  cotenant::testing::faulty_backend runtime{std::string_view{argv[0]}.ends_with("cuda")};
  return cotenant::worker::worker_main({argv, static_cast<std::size_t>(argc)}, runtime);
}
