// The observer's entry point, and the thread that answers the launcher. Unless there is a mask to
// apply or launches to count, CUPTI is not even loaded before the observed window, so counted
// windows do not pay for it.

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fcntl.h>

#include <fmt/format.h>

#include "client/observer/background.hpp"
#include "client/observer/confinement.hpp"
#include "client/observer/deployed.hpp"
#include "client/observer/description.hpp"
#include "client/observer/recorder.hpp"
#include "ipc/segment.hpp"

namespace cotenant::client {
namespace {

std::string required_variable(const char* name) {
  const char* const value = secure_getenv(name);
  if (value == nullptr) {
    throw std::runtime_error(fmt::format("{} is not set", name));
  }
  return value;
}

class observer {
 public:
  observer()
      : segment_(ipc::segment::attach(required_variable(ipc::segment_variable))),
        file_(ipc::checked(open(required_variable(ipc::observer_file_variable).c_str(),
                                O_WRONLY | O_APPEND | O_CLOEXEC),
                           "cannot reach the launcher")),
        workers_(ipc::parse_slots(required_variable(ipc::slots_variable))) {}

  /// Runs inside the program's first call to CUDA.
  void attach() {
    if (const std::string mask = required_variable(ipc::observer_mask_variable); !mask.empty()) {
      try {
        confinement_.emplace(calls(), parse_unit_set(mask));
      } catch (const std::runtime_error& error) {
        mask_problem_ = error.what();
      }
    }
    if (!required_variable(ipc::observer_counting_variable).empty()) {
      count_launches();
    }
    const ipc::control& controls = segment_.controls();
    ipc::observer_request request = controls.current_request();
    send({});
    for (; request.order() == ipc::observer_order::hold && !is_over();
         request = controls.current_request()) {
      controls.await_request(request);
    }

    // A job's process starts inside the observed window, and must not run ahead of its recording.
    if (request.order() == ipc::observer_order::record) {
      if (confinement_) {
        confinement_->omit_census();
      }
      start_recording();
    }
    run_in_background([this] { serve(); });
  }

  /// Runs as the process exits. It sends the answer that the launcher would ask for next.
  void part() {
    if (getpid() != pid_) {
      return;  // a forked child has neither CUDA nor the other thread
    }
    const std::scoped_lock lock{answering_};
    if (!is_over()) {
      answer(is_recording_ ? ipc::observer_order::deliver : ipc::observer_order::describe,
             {.parting = true});
    }
    has_parted_ = true;
  }

 private:
  void count_launches() {
    std::atomic<std::uint64_t>& count = segment_.slot_of(workers_.front()).state().launches;
    try {
      calls().listen(launches, [&count](const CUpti_CallbackData& call) {
        if (call.callbackSite == CUPTI_API_EXIT) {
          count.fetch_add(1, std::memory_order_relaxed);
        }
      });
    } catch (const std::runtime_error& error) {
      count |= ipc::launches_uncounted;
      fmt::print(stderr, "cotenant's observer cannot count kernels: {}\n", error.what());
    }
  }

  driver_calls& calls() {
    calls_.subscribe();
    return calls_;
  }

  /// Where workers are threads of one process, work belongs to the one that issued it.
  [[nodiscard]] std::size_t calling_worker() const {
    thread_local const int thread = gettid();
    const auto found = std::ranges::find_if(workers_, [&](std::size_t worker) {
      return segment_.slot_of(worker).state().thread == thread;
    });
    return found != workers_.end() ? *found : workers_.front();
  }

  [[nodiscard]] recording_scope scope() const {
    return {.window = [this] { return segment_.controls().published_window(); },
            .workers = workers_,
            .calling_worker = [this] { return calling_worker(); }};
  }

  [[nodiscard]] bool is_over() const {
    segment_.watch_creator();
    return segment_.controls().current() >= ipc::directive::finish;
  }

  /// Sends it in one write, so that other processes' messages cannot come in between.
  void send(ipc::observer_message message) const {
    message.pid = getpid();
    message.worker = workers_.front();
    const std::string bytes = ipc::encode(message);
    [[maybe_unused]] const auto written = write(file_.get(), bytes.data(), bytes.size());
  }

  void start_recording() {
    if (std::exchange(is_recording_, true)) {
      return;
    }
    try {
      (recorder_ ? *recorder_ : recorder_.emplace(calls(), scope())).start();
      recording_problem_.reset();
    } catch (const std::runtime_error& error) {
      recording_problem_ = error.what();
    }
  }

  void answer(ipc::observer_order order, ipc::observer_message message) {
    try {
      if (order == ipc::observer_order::describe) {
        message.mps_client = is_mps_client();
        message.problem = mask_problem_;
        if (confinement_) {
          confinement_->describe(message);
        }
      } else if (order == ipc::observer_order::record) {
        start_recording();
      } else if (order == ipc::observer_order::deliver) {
        message.problem = recording_problem_;
        if (std::exchange(is_recording_, false) && recorder_ && !recording_problem_) {
          recorder_->deliver(message, confinement_ ? confinement_->context_id() : std::nullopt);
        }
      }
    } catch (const std::exception& error) {
      message.problem = error.what();
    }
    send(std::move(message));
  }

  void serve() {
    for (ipc::observer_request answered; !is_over(); segment_.controls().await_request(answered)) {
      const ipc::observer_request request = segment_.controls().current_request();
      if (std::exchange(answered, request) == request) {
        continue;
      }
      const std::scoped_lock lock{answering_};
      if (has_parted_) {
        return;
      }
      answer(request.order(), {.answers = request.word});
    }
  }

  ipc::segment segment_;
  ipc::descriptor file_;
  std::vector<std::size_t> workers_;
  driver_calls calls_;
  std::optional<confinement> confinement_;
  std::optional<std::string> mask_problem_;
  std::optional<recorder> recorder_;
  std::optional<std::string> recording_problem_;
  int pid_ = getpid();
  std::mutex answering_;
  bool is_recording_ = false;
  bool has_parted_ = false;
};

}  // namespace
}  // namespace cotenant::client

/// The driver calls this once, from the process's first cuInit. Nothing may fail the program.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the driver looks it up
extern "C" int InitializeInjection() {
  try {
    if (secure_getenv(cotenant::ipc::segment_variable) == nullptr) {
      cotenant::client::observe_deployed_program();
      return 1;
    }
    // It is never destroyed, because the driver and CUPTI call back while the process exits.
    static auto* const observer = new cotenant::client::observer;
    observer->attach();
    // Registered after the driver's and CUPTI's own handlers, so that it runs before them.
    static_cast<void>(std::atexit([] { observer->part(); }));
  } catch (const std::exception& error) {
    fmt::print(stderr, "cotenant's observer could not attach: {}\n", error.what());
  }
  return 1;
}
