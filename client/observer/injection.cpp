// The observer's entry point, and the thread that answers the launcher. Unless there is a mask to
// apply, CUPTI is not even loaded before the observed window, so counted windows do not pay for it.

#include <csignal>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fcntl.h>

#include <fmt/format.h>

#include "client/observer/confinement.hpp"
#include "client/observer/recorder.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"

namespace cotenant::client {
namespace {

// CU_DEVICE_ATTRIBUTE_MPS_ENABLED, which older toolkits lack and older drivers refuse.
constexpr int mps_enabled_attribute = 133;

std::string required_variable(const char* name) {
  const char* const value = secure_getenv(name);
  if (value == nullptr) {
    throw std::runtime_error(fmt::format("{} is not set", name));
  }
  return value;
}

std::optional<bool> is_mps_client() {
  try {
    int enabled = 0;
    COTENANT_DRIVER(cuDeviceGetAttribute, &enabled,
                    static_cast<CUdevice_attribute>(mps_enabled_attribute), 0);
    return enabled != 0;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

class observer {
 public:
  observer()
      : segment_(ipc::segment::attach(required_variable(ipc::segment_variable))),
        file_(ipc::checked(open(required_variable(ipc::observer_file_variable).c_str(),
                                O_WRONLY | O_APPEND | O_CLOEXEC),
                           "cannot reach the launcher")) {
    for (const std::string& number : split(required_variable(ipc::slots_variable), ',')) {
      workers_.push_back(static_cast<std::size_t>(parse_count(number)));
    }
  }

  /// Runs inside the program's first call to CUDA.
  void attach() {
    if (const std::string mask = required_variable(ipc::observer_mask_variable); !mask.empty()) {
      try {
        confinement_.emplace(calls(), parse_unit_set(mask));
      } catch (const std::runtime_error& error) {
        mask_problem_ = error.what();
      }
    }
    const ipc::control& controls = segment_.controls();
    ipc::observer_request request = controls.current_request();
    send({});
    for (; request.order() == ipc::observer_order::hold && !is_over();
         request = controls.current_request()) {
      controls.await_request(request);
    }

    // The program's signals must go to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread{[this] { serve(); }}.detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

 private:
  driver_calls& calls() { return calls_ ? *calls_ : calls_.emplace(); }

  [[nodiscard]] bool is_over() const {
    segment_.watch_creator();
    return segment_.controls().current() >= ipc::directive::finish;
  }

  /// In one write, so that other processes' messages cannot come in between.
  void send(ipc::observer_message message) const {
    message.pid = getpid();
    message.worker = workers_.front();
    const std::string bytes = ipc::encode(message);
    [[maybe_unused]] const auto written = write(file_.get(), bytes.data(), bytes.size());
  }

  /// Returns what went wrong, if anything.
  std::optional<std::string> start_recording() {
    try {
      (recorder_ ? *recorder_ : recorder_.emplace(calls(), segment_, workers_))
          .start(confinement_ ? confinement_->context_id() : std::nullopt);
      return std::nullopt;
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  void obey(ipc::observer_order order, ipc::observer_message& answer) {
    if (order == ipc::observer_order::describe) {
      answer.mps_client = is_mps_client();
      answer.problem = mask_problem_;
      if (confinement_) {
        confinement_->describe(answer);
      }
    } else if (order == ipc::observer_order::record) {
      recording_problem_ = start_recording();
    } else if (order == ipc::observer_order::deliver) {
      answer.problem = recording_problem_;
      if (recorder_ && !recording_problem_) {
        recorder_->deliver(answer);
      }
    }
  }

  void serve() {
    for (ipc::observer_request answered; !is_over(); segment_.controls().await_request(answered)) {
      const ipc::observer_request request = segment_.controls().current_request();
      if (std::exchange(answered, request) == request) {
        continue;
      }
      ipc::observer_message answer{.answers = request.word};
      try {
        obey(request.order(), answer);
      } catch (const std::exception& error) {
        answer.problem = error.what();
      }
      send(std::move(answer));
    }
  }

  ipc::segment segment_;
  ipc::descriptor file_;
  std::vector<std::size_t> workers_;
  std::optional<driver_calls> calls_;
  std::optional<confinement> confinement_;
  std::optional<std::string> mask_problem_;
  std::optional<recorder> recorder_;
  std::optional<std::string> recording_problem_;
};

}  // namespace
}  // namespace cotenant::client

/// The driver calls this once, from the process's first cuInit. Nothing may fail the program.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the driver looks it up
extern "C" int InitializeInjection() {
  try {
    // It is never destroyed, because the driver and CUPTI call back while the process exits.
    static auto* const observer = new cotenant::client::observer;
    observer->attach();
  } catch (const std::exception& error) {
    fmt::print(stderr, "cotenant's observer could not attach: {}\n", error.what());
  }
  return 1;
}
