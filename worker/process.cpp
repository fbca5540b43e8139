// The life of a worker process: its workers run as threads, while the main thread watches for
// signals and for the launcher's death.

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include <sys/prctl.h>

#include <fmt/format.h>

#include "ipc/system/signals.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "worker/roles.hpp"

namespace cotenant {
namespace {

// How long a process that nobody supervises any more may take to drain. It is longer than the MPS
// keeper waits, so that a stuck client is taken off the server before it exits.
constexpr std::chrono::seconds drain_limit{20};
constexpr int finished_signal = SIGUSR1;

json play(worker_role role, const assignment& task) {
  switch (role) {
    case worker_role::describe:
      return describe_role(task);
    case worker_role::probe:
      return probe_role(task);
    case worker_role::trace:
      return trace_role(task);
    default:
      return measure_role(task);
  }
}

std::string cause_of(const std::system_error& error) {
  return error.code() == std::errc::resource_unavailable_try_again
             ? fmt::format("cannot start a thread (see ulimit -u): {}", error.what())
             : error.what();
}

void run_worker(worker_role role, const assignment& task) {
  try {
    if (const json report = play(role, task); !report.is_null()) {
      task.own.finish(dump_json(report));
    }
  } catch (const std::bad_alloc&) {
    task.own.fail("out of host memory");
  } catch (const std::system_error& error) {
    task.own.fail(cause_of(error));
  } catch (const std::exception& error) {
    task.own.fail(error.what());
  }
}

/// Returns when no worker is running, with the signal that cut them short if one did.
std::optional<int> watch_over(const std::atomic<std::size_t>& running, const segment& shared,
                              const signal_inbox& signals) {
  std::optional<int> stopped_by;
  instant give_up = instant::max();
  while (running > 0) {
    auto signal = signals.take(std::chrono::milliseconds{200});
    // The path dies with the launcher, even where a wrapper keeps the parent's signal from us.
    if (!signal && access(shared.path().c_str(), F_OK) != 0) {
      signal = SIGHUP;
    }
    if (signal && signal != finished_signal && !stopped_by) {
      stopped_by = signal;
      shared.controls().advance(directive::abandon);
      give_up = now() + drain_limit;
    }
    if (now() > give_up) {
      std::_Exit(EXIT_FAILURE);
    }
  }
  return stopped_by;
}

void host_workers(worker_role role, backend& runtime, const std::string& segment_path,
                  const std::vector<std::size_t>& workers) {
  const signal_inbox signals{SIGINT, SIGTERM, SIGHUP, finished_signal};
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const segment shared = segment::attach(segment_path);
  const job order =
      role == worker_role::describe ? job{} : parse_json(shared.job_text()).get<job>();

  std::atomic<std::size_t> running = 0;
  std::vector<std::jthread> threads;
  for (const std::size_t worker : workers) {
    const assignment task{.runtime = runtime,
                          .order = order,
                          .worker = worker,
                          .controls = shared.controls(),
                          .own = shared.slot_of(worker)};
    ++running;
    try {
      threads.emplace_back([role, task, &running] {
        run_worker(role, task);
        --running;
        kill(getpid(), finished_signal);
      });
    } catch (const std::system_error& error) {
      --running;
      task.own.fail(cause_of(error));
    }
  }
  const auto stopped_by = watch_over(running, shared, signals);
  threads.clear();
  if (stopped_by) {
    shared.slot_of(workers.front()).fail("it was told to stop by " + signal_name(*stopped_by));
  }
  while (signals.take({})) {
  }  // or one would end the process as soon as it is no longer held
}

}  // namespace

int worker_main(std::span<char*> arguments, backend& runtime) {
  const char* const segment_path = secure_getenv(segment_variable);
  const char* const slots = secure_getenv(slots_variable);
  const auto role = arguments.size() == 2 ? enum_named<worker_role>(arguments[1]) : std::nullopt;
  if (!role || segment_path == nullptr || slots == nullptr) {
    fmt::print(stderr, "This is one of cotenant's workers. Run `launcher`, which starts it.\n");
    return 2;
  }
  try {
    std::vector<std::size_t> workers;
    for (const auto& number : split(slots, ',')) {
      workers.push_back(static_cast<std::size_t>(parse_count(number)));
    }
    host_workers(*role, runtime, segment_path, workers);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace cotenant
