#include "client/session.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "ipc/rounds.hpp"
#include "model/results/trial.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/json.hpp"

namespace cotenant::client {
namespace {

std::string variable_text(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// Number of forks since the first call. It detects a forked child, and getpid() is too slow to
/// call for every query.
int forks_so_far() {
  static std::atomic<int> forks{0};
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

// The window of a program that runs without a launcher.
constexpr std::chrono::milliseconds own_warmup{200};
constexpr std::chrono::seconds own_duration{1};

ipc::segment own_segment() {
  ipc::segment created = ipc::segment::create("", 1, 0);
  created.controls().advance(ipc::directive::run);
  return created;
}

/// A closed loop, with the default of every setting that all workloads have.
ipc::contract own_contract() {
  ipc::contract contract;
  for (const setting_spec& spec : core_settings()) {
    if (spec.needs.empty()) {
      contract.settings[spec.name] = spec.default_text;
    }
  }
  return contract;
}

}  // namespace

client_session::client_session()
    : alone_(variable_text(ipc::segment_variable).empty()),
      segment_(alone_ ? own_segment() : ipc::segment::attach(variable_text(ipc::segment_variable))),
      worker_(alone_ ? 0 : ipc::parse_slots(variable_text(ipc::slots_variable)).front()),
      contract_(alone_ ? own_contract()
                       : ipc::contract_of(parse_json(segment_.job_text()), worker_)),
      slot_(segment_.slot_of(worker_)),
      meter_(segment_, worker_, contract_),
      forks_at_joining_(forks_so_far()) {
  if (!contract_.joins) {
    refuse("the program takes its queries from cotenant, so it is --workload program");
  }
  if (!slot_.claim()) {
    refuse("it joined twice; only one process of each worker may join, and once");
  }
  slot_.state().pid = getpid();
}

const char* client_session::setting(const std::string& name) {
  const std::scoped_lock lock{settings_guard_};
  const auto found = contract_.settings.find(name);
  // The names go into a report of limited size, and every real one is short.
  if (name.size() <= 32 && asked_.size() < 256) {
    asked_.insert(name);
  }
  return found != contract_.settings.end() ? answers_.insert(found->second).first->c_str()
                                           : nullptr;
}

const char* client_session::field(const std::string& name) {
  check_caller(
      "a field was read outside the thread that takes the queries; read it in the loop, and pass "
      "it on");
  return meter_.field(name);
}

void client_session::refuse(const std::string& cause) const {
  slot_.fail(cause);
  throw std::runtime_error(cause);
}

/// A second caller would end the first one's queries, and the latencies would be wrong.
void client_session::check_caller(const char* cause) {
  std::thread::id first{};
  const bool same_thread = caller_.load() == std::this_thread::get_id() ||
                           caller_.compare_exchange_strong(first, std::this_thread::get_id());
  if (!same_thread || forks_so_far() != forks_at_joining_) {
    refuse(cause);
  }
}

bool client_session::next() {
  check_caller(
      "a second thread or process took queries; each worker has one loop, so use --procs for more");
  if (current_) {
    current_->completed = ipc::now();
    meter_.count(*current_);
    current_.reset();
    if (alone_) {
      drive_own_window();
    }
  }
  while (!over_) {
    if (!stopped_ && begin_measured_query()) {
      return true;
    }
    if (begun_ > 0 && ipc::peer_needs_query(segment_, worker_, contract_, begun_)) {
      ++begun_;
      slot_.beat();
      return true;
    }
    over_ = !begin_next_round();
  }
  return false;
}

bool client_session::begin_measured_query() {
  if ((begun_ > 0 || meter_.await_start()) && meter_.await_query()) {
    slot_.state().begun.store(++begun_, std::memory_order_release);
    current_ = meter_.begin_query();
    return true;
  }
  meter_.end();
  slot_.state().begun = 0;
  stopped_ = true;
  return false;
}

/// Reports this round, and waits for another. False if there is none.
bool client_session::begin_next_round() {
  if (meter_.abandoned()) {
    return false;
  }
  if (alone_) {
    print_own_figures();
    return false;
  }
  std::unique_lock lock{settings_guard_};
  slot_.finish(dump_json({{"worker", worker_result{.pid = getpid()}}, {"asked", asked_}}));
  lock.unlock();
  auto next = ipc::await_next_round(segment_, worker_);
  if (!next) {
    return false;
  }
  lock.lock();
  contract_ = std::move(*next);
  meter_ = ipc::meter{segment_, worker_, contract_};
  begun_ = 0;
  stopped_ = false;
  return true;
}

void client_session::drive_own_window() {
  ipc::control& controls = segment_.controls();
  if (slot_.reached() == ipc::phase::measured) {
    controls.advance(ipc::directive::finish);
  } else if (!controls.published_window()) {
    const ipc::instant opens = ipc::now() + own_warmup;
    controls.publish({.opens = opens, .closes = opens + own_duration});
  }
}

void client_session::print_own_figures() const {
  const double seconds = to_seconds(own_duration);
  const latency_histogram latency{slot_.counters().latencies()};
  const auto ms = [&](double share) {
    return latency.count() > 0 ? fmt::format("{:.3g} ms", latency.quantile_ms(share).value_or(0))
                               : "unknown";
  };
  fmt::print(stderr,
             "cotenant: {:.4g} QPS, p50 {}, p99 {}, alone for {} s. To share the device: launcher "
             "--procs 4 -- PROGRAM\n",
             slot_.counters().queries / seconds, ms(0.5), ms(0.99), seconds);
}

}  // namespace cotenant::client
