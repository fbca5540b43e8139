// The program never waits for a watcher. One thread of the observer's does all the talking, with a
// deadline on every step, and CUPTI is not loaded until a watcher asks for a recording.

#include "client/observer/deployed.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <random>
#include <string>

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fmt/format.h>

#include "client/observer/background.hpp"
#include "client/observer/confinement.hpp"
#include "client/observer/description.hpp"
#include "client/observer/recorder.hpp"
#include "ipc/system/local_socket.hpp"

namespace cotenant::client {
namespace {

using namespace std::chrono_literals;

std::string variable_or_empty(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

class deployed_observer {
 public:
  /// It is never destroyed, because the driver and CUPTI call back while the process exits.
  static deployed_observer& only() {
    static auto* const observer = new deployed_observer;
    return *observer;
  }

  void confine(const std::string& mask) {
    const auto complain = [](const std::string& cause) {
      fmt::print(stderr, "cotenant's mask does not hold: {}\n", cause);
    };
    try {
      const unit_set units = parse_unit_set(mask);
      calls_.subscribe();
      confinement_.emplace(calls_, units, complain);
    } catch (const std::runtime_error& error) {
      mask_problem_ = error.what();
      complain(error.what());
    }
  }

  void start_listening() {
    std::random_device entropy;
    listener_ = ipc::listen_locally(
        fmt::format("{}{:08x}{:08x}", ipc::observer_socket_prefix, entropy(), entropy()));
    pthread_atfork(nullptr, nullptr, [] { only().leave_to_parent(); });
    part_at_exit();
    run_in_background([this] { serve(); });
  }

 private:
  /// Handlers run in reverse, so this precedes those of the libraries that have started so far.
  static void part_at_exit() {
    static_cast<void>(std::atexit([] { only().part(); }));
  }

  /// Keeps the observer's thread out of CUDA and CUPTI while they shut down.
  void part() {
    if (getpid() == pid_) {
      const std::scoped_lock lock{in_cuda_};
      has_parted_ = true;
      if (is_recording_ && recorder_) {
        recorder_->stop();
      }
    }
  }

  /// A forked child would keep the sockets open, with no thread to answer on them.
  void leave_to_parent() {
    watcher_.reset();
    listener_ = ipc::guarded_socket{};
  }

  void serve() {
    while (listener_.get() >= 0) {
      const int accepted = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
      if (accepted < 0) {
        std::this_thread::sleep_for(1s);  // the process may be out of descriptors
      } else if (const auto& watcher = watcher_.emplace(ipc::guarded_socket{accepted});
                 watcher.own_peer()) {
        converse(watcher);
      }
      watcher_.reset();
    }
  }

  void converse(const ipc::local_connection& watcher) {
    const auto next_order = [&] {
      const std::string byte = watcher.receive(1, ipc::now() + ipc::longest_burst);
      return byte.empty() ? ipc::observer_order::none : static_cast<ipc::observer_order>(byte[0]);
    };
    const auto reply = [&](const ipc::observer_message& message) {
      return watcher.send(ipc::encode(message), ipc::now() + 10s);
    };
    const ipc::observer_order first = next_order();
    if (first == ipc::observer_order::describe) {
      reply(answered([this](auto& message) { describe(message); }));
    } else if (first == ipc::observer_order::record && !watcher.is_closed()) {
      const ipc::observer_message started = answered([this](auto&) { start_recording(); });
      const bool is_wanted =
          reply(started) && !started.problem && next_order() == ipc::observer_order::deliver;
      const ipc::observer_message recorded = answered([this](auto& message) { deliver(message); });
      if (is_wanted) {
        reply(recorded);
      }
      answered([this](auto&) { release_cupti(); });
    }
  }

  /// Runs a step that uses CUDA or CUPTI. Nothing that it throws reaches the program.
  template <class Step>
  ipc::observer_message answered(const Step& step) {
    const std::scoped_lock lock{in_cuda_};
    if (has_parted_) {
      return {.problem = "it is exiting"};
    }
    try {
      ipc::observer_message message;
      step(message);
      return message;
    } catch (const std::exception& error) {
      return {.problem = error.what()};
    }
  }

  void describe(ipc::observer_message& message) const {
    message = {.problem = mask_problem_,
               .mps_client = is_mps_client(),
               .name = name_,
               .devices = seen_devices()};
    if (confinement_) {
      confinement_->describe(message);
    }
  }

  void start_recording() {
    calls_.subscribe();
    if (!recorder_) {
      // Times are those of the monotonic clock, and the watcher chooses the window afterwards.
      const auto since_start = [this] {
        return ipc::window{.closes = ipc::window::open_end, .warm_up_begins = started_};
      };
      recorder_.emplace(calls_, recording_scope{.window = since_start, .is_burst = true});
      part_at_exit();
    }
    started_ = ipc::now();
    is_recording_ = true;
    recorder_->start();
  }

  void deliver(ipc::observer_message& message) {
    if (std::exchange(is_recording_, false) && recorder_) {
      recorder_->deliver(message, confinement_ ? confinement_->context_id() : std::nullopt);
    }
  }

  void release_cupti() {
    if (!confinement_) {
      calls_.release();
    }
  }

  const int pid_ = getpid();
  const std::string name_ = variable_or_empty(ipc::process_name_variable);
  ipc::guarded_socket listener_;
  std::optional<ipc::local_connection> watcher_;
  driver_calls calls_;
  std::optional<confinement> confinement_;
  std::optional<std::string> mask_problem_;
  std::optional<recorder> recorder_;
  std::atomic<ipc::instant> started_;
  std::mutex in_cuda_;
  bool is_recording_ = false;
  bool has_parted_ = false;
};

}  // namespace

void observe_deployed_program() {
  if (const std::string mask = variable_or_empty(ipc::observer_mask_variable); !mask.empty()) {
    deployed_observer::only().confine(mask);
  }
  deployed_observer::only().start_listening();
}

}  // namespace cotenant::client
