#include "ipc/meter.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <thread>
#include <utility>

namespace cotenant::ipc {
namespace {

using namespace std::chrono_literals;

// A sleep overshoots by about 60 µs; much more means that the worker was kept off its CPU.
constexpr nanoseconds tolerated_lateness = 200us;

/// How long after the window its queries may still finish. An overloaded worker never catches up.
nanoseconds grace_after(const ipc::window& window) {
  return std::clamp<nanoseconds>((window.closes - window.opens) / 4, 100ms, 2s);
}

}  // namespace

meter::meter(const control& controls, ipc::slot slot, const ipc::contract& contract)
    : controls_(&controls),
      slot_(slot),
      warm_up_queries_(contract.warm_up_queries),
      wait_(contract.wait) {
  if (contract.rate) {
    schedule_.emplace(contract);
  }
}

meter::cpu_sample meter::sample_cpu() {
  timespec used{};
  static_cast<void>(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used));
  return {.at = now(), .used = std::chrono::seconds{used.tv_sec} + nanoseconds{used.tv_nsec}};
}

void meter::enter(phase next) {
  phase_ = next;
  slot_.enter(next);
}

bool meter::await_start() {
  enter(phase::ready);
  if (controls_->await_change(directive::prepare) != directive::run) {
    return false;
  }
  enter(phase::first_query);
  return true;
}

bool meter::arrival_due() {
  if (phase_ == phase::first_query || !schedule_) {
    return true;
  }
  // Until there is a window, nothing is due: a backlog from the others' start-up must not reach it.
  if (!anchored_) {
    const auto counted = controls_->published_window();
    if (!counted) {
      return false;
    }
    schedule_->restart(counted->warm_up_begins);
    anchored_ = true;
  }
  const instant time = now();
  const bool due = time >= schedule_->next();
  waited_ |= !due;
  if (!due && phase_ == phase::running) {
    slot_.counters().last_caught_up = time;
  }
  return due;
}

bool meter::await_query() {
  while (keep_running() && schedule_ && !arrival_due()) {
    slot_.beat();
    const instant time = now();
    if (const auto counted = controls_->published_window();
        anchored_ && counted && phase_ == phase::running) {
      if (!cpu_at_opening_ && time >= counted->opens) {
        cpu_at_opening_ = sample_cpu();
      }
      if (time >= counted->closes && schedule_->next() >= counted->closes) {
        finish_counting();
      }
    }
    // Even a worker that blocks spins for the last moments, so that the query starts on time.
    const nanoseconds spare = anchored_ ? schedule_->next() - time - tolerated_lateness : 500us;
    if (wait_ == wait_mode::block && spare.count() > 0) {
      std::this_thread::sleep_for(std::min<nanoseconds>(spare, 20ms));
    }
  }
  return keep_running();
}

void meter::pause() const {
  if (wait_ == wait_mode::block) {
    std::this_thread::sleep_for(1us);
  }
}

query_times meter::begin_query() {
  const instant time = now();
  query_times query{.started = time, .submitted = time};
  if (!schedule_ || !anchored_) {
    return query;
  }
  query.scheduled = schedule_->next();
  query.started_late =
      std::exchange(waited_, false) && time - *query.scheduled > tolerated_lateness;
  schedule_->advance();
  return query;
}

/// What is still waiting counts with the latency that it has reached so far, which is a lower
/// bound.
void meter::give_up_backlog(const query_times& last, const ipc::window& window, double per_second) {
  constexpr std::uint64_t most_batches = 1000;
  const instant from = std::max(last.scheduled.value_or(window.closes), window.opens);
  const double span_s = to_seconds(window.closes - from);
  tally& counters = slot_.counters();
  counters.unfinished = static_cast<std::uint64_t>(std::llround(span_s * per_second));
  const std::uint64_t batches = std::min(counters.unfinished, most_batches);
  for (std::uint64_t batch = 0; batch < batches; ++batch) {
    const instant arrived =
        from + from_seconds(span_s * static_cast<double>(batch + 1) / static_cast<double>(batches));
    counters.latency.record(last.completed - arrived, (counters.unfinished + batch) / batches);
  }
}

void meter::finish_counting() {
  const cpu_sample last = sample_cpu();
  const cpu_sample first = cpu_at_opening_.value_or(last);
  slot_.counters().cpu_time = last.used - first.used;
  slot_.counters().cpu_span = last.at - first.at;
  enter(phase::measured);
}

void meter::count(const query_times& query) {
  slot_.beat();
  if (phase_ == phase::first_query && --warm_up_queries_ == 0) {
    enter(phase::running);
  }
  const auto counted = controls_->published_window();
  if (phase_ != phase::running || !counted || query.completed < counted->opens) {
    return;
  }

  slot_.counters().count(query, *counted);
  if (!cpu_at_opening_) {
    cpu_at_opening_ = sample_cpu();
  }
  if (query.scheduled.value_or(query.started) >= counted->closes) {
    finish_counting();
  } else if (schedule_ && query.started > counted->closes + grace_after(*counted)) {
    give_up_backlog(query, *counted, schedule_->per_second());
    finish_counting();
  }
}

}  // namespace cotenant::ipc
