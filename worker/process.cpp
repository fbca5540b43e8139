// The life of a worker process: its workers run as threads, while the main thread watches for
// signals and for the launcher's death.

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include <sys/prctl.h>

#include <fmt/format.h>

#include "ipc/control.hpp"
#include "ipc/system/signals.hpp"
#include "model/support/json.hpp"
#include "worker/roles.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::worker {
namespace {

// How long a process that nobody supervises any more may take to drain. It is longer than the MPS
// supervisor waits, so that a stuck client is taken off the server before it exits.
constexpr std::chrono::seconds drain_limit{20};
constexpr int finished_signal = SIGUSR1;

json run_role(worker_role role, const worker::assignment& assignment) {
  switch (role) {
    case worker_role::describe:
      return describe_role(assignment);
    case worker_role::probe:
      return probe_role(assignment);
    case worker_role::timeline:
      return timeline_role(assignment);
    default:
      return measure_role(assignment);
  }
}

std::string cause_of(const std::system_error& error) {
  return error.code() == std::errc::resource_unavailable_try_again
             ? fmt::format("cannot start a thread (see ulimit -u): {}", error.what())
             : error.what();
}

void run_worker(worker_role role, const worker::assignment& assignment) {
  try {
    if (const json report = run_role(role, assignment); !report.is_null()) {
      assignment.slot.finish(dump_json(report));
    }
  } catch (const ipc::trial_abandoned&) {
    return;  // whoever abandoned it gives the cause
  } catch (const std::bad_alloc&) {
    assignment.slot.fail("out of host memory");
  } catch (const std::system_error& error) {
    assignment.slot.fail(cause_of(error));
  } catch (const std::exception& error) {
    assignment.slot.fail(error.what());
  }
}

/// Returns when no worker is running, with the signal that cut them short if one did.
std::optional<int> await_workers(const std::atomic<std::size_t>& running,
                                 const ipc::segment& segment, const ipc::signal_inbox& signals) {
  std::optional<int> stopped_by;
  ipc::instant give_up = ipc::instant::max();
  while (running > 0) {
    auto signal = signals.take(std::chrono::milliseconds{200});
    // A wrapper may hide the signal of the launcher's death.
    if (!signal && segment.has_lost_its_creator()) {
      signal = SIGHUP;
    }
    if (signal && signal != finished_signal && !stopped_by) {
      stopped_by = signal;
      segment.controls().advance(ipc::directive::abandon);
      give_up = ipc::now() + drain_limit;
    }
    if (ipc::now() > give_up) {
      std::_Exit(EXIT_FAILURE);
    }
  }
  return stopped_by;
}

void host_workers(worker_role role, device::backend& backend, const std::string& segment_path,
                  const std::vector<std::size_t>& workers) {
  const ipc::signal_inbox signals{SIGINT, SIGTERM, SIGHUP, finished_signal};
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const ipc::segment segment = ipc::segment::attach(segment_path);
  const bool has_job = role != worker_role::describe;
  const json job_object = has_job ? parse_json(segment.job_text()) : json{};
  const model::job job = has_job ? workloads::read_job(job_object) : model::job{};

  std::atomic<std::size_t> running = 0;
  std::vector<std::jthread> threads;
  for (const std::size_t worker : workers) {
    const worker::assignment assignment{
        .backend = backend,
        .job = job,
        .worker = worker,
        .contract = has_job ? ipc::contract_of(job_object, worker) : ipc::contract{},
        .segment = segment,
        .slot = segment.slot_of(worker)};
    ++running;
    try {
      threads.emplace_back([role, assignment, &running] {
        run_worker(role, assignment);
        --running;
        kill(getpid(), finished_signal);
      });
    } catch (const std::system_error& error) {
      --running;
      assignment.slot.fail(cause_of(error));
    }
  }
  const auto stopped_by = await_workers(running, segment, signals);
  threads.clear();
  if (stopped_by) {
    segment.slot_of(workers.front())
        .fail("it was told to stop by " + ipc::signal_name(*stopped_by));
  }
  while (signals.take({})) {
  }  // a pending signal would end the process once it is unblocked
}

}  // namespace

int worker_main(std::span<char*> arguments, device::backend& backend) {
  const char* const segment_path = secure_getenv(ipc::segment_variable);
  const char* const slots = secure_getenv(ipc::slots_variable);
  const auto role = arguments.size() == 2 ? enum_named<worker_role>(arguments[1]) : std::nullopt;
  if (!role || segment_path == nullptr || slots == nullptr) {
    fmt::print(stderr, "This is one of cotenant's workers. Run `launcher`, which starts it.\n");
    return 2;
  }
  try {
    host_workers(*role, backend, segment_path, ipc::parse_slots(slots));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace cotenant::worker
