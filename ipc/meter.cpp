#include "ipc/meter.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <unistd.h>

namespace cotenant::ipc {
using namespace std::chrono_literals;

meter::meter(const ipc::segment& segment, std::size_t worker, const ipc::contract& contract)
    : segment_(&segment),
      controls_(&segment.controls()),
      slot_(segment.slot_of(worker)),
      warm_up_queries_(contract.warm_up_queries),
      wait_(contract.effective_wait()),
      start_delay_(contract.start_delay()) {
  slot_.state().thread = gettid();
  slot_.state().starts = {};
  if (contract.rate) {
    schedule_.emplace(contract, segment.tickets_of(worker, contract.rank));
  }
}

meter::cpu_sample meter::sample_cpu() { return {.at = now(), .used = process_cpu_time()}; }

void meter::enter(phase next) {
  phase_ = next;
  slot_.enter(next);
}

bool meter::await_start() {
  enter(phase::ready);
  while (controls_->current() == directive::prepare) {
    controls_->await_directive(directive::prepare);
    segment_->watch_creator();
  }
  if (controls_->current() != directive::run) {
    return false;
  }
  enter(phase::first_query);
  return true;
}

// Nobody else ends the loop if the launcher and a program's supervisor are both killed.
void meter::watch_launcher(instant time) {
  if (time - launcher_seen_ > 500ms) {
    launcher_seen_ = time;
    segment_->watch_creator();
  }
}

bool meter::has_window() {
  const auto published = controls_->published_window();
  if (!published) {
    return window_.has_value();
  }
  if (schedule_ && !window_) {
    schedule_->start(published->delayed_by(start_delay_));
  }
  window_ = published->delayed_by(start_delay_);
  if (phase_ == phase::running && slot_.counters().follow(*window_)) {
    slot_.state().starts = {};
    cpu_at_opening_.reset();
  }
  return true;
}

const char* meter::field(std::string_view name) const {
  const trace_view* const trace = schedule_ ? schedule_->trace() : nullptr;
  const auto column = trace != nullptr ? trace->column(name) : std::nullopt;
  return column && schedule_ ? trace->cell(schedule_->row(), *column) : nullptr;
}

bool meter::arrival_due() {
  if (phase_ == phase::first_query) {
    return warm_up_queries_ > 0;
  }
  if (!has_window() || !schedule_) {
    begun_ = window_ && now() >= window_->warm_up_begins;
    return begun_;
  }
  const instant time = now();
  const bool due = time >= schedule_->next();
  waited_ |= !due;
  if (!due && phase_ == phase::running) {
    slot_.counters().last_caught_up = time;
  }
  return due;
}

void meter::await_arrival(arrivals& schedule, const ipc::window& window) {
  const instant time = now();
  if (phase_ == phase::running && !cpu_at_opening_ && time >= window.opens) {
    cpu_at_opening_ = sample_cpu();
  }
  if (phase_ == phase::running && time >= window.closes && schedule.next() >= window.closes) {
    finish_counting();
  }
  // Even a worker that blocks spins for the last moments, so that the query starts on time.
  const nanoseconds spare = schedule.next() - time - tolerated_lateness;
  if ((wait_ == wait_mode::block || time < window.warm_up_begins) && spare.count() > 0) {
    std::this_thread::sleep_for(std::min<nanoseconds>(spare, 20ms));
  }
}

bool meter::await_query() {
  while (keep_running() && !query_due()) {
    slot_.beat();
    watch_launcher(now());
    if (schedule_ && window_) {
      await_arrival(*schedule_, *window_);
    } else {
      std::this_thread::sleep_for(250us);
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
  first_queries_in_flight_ += phase_ == phase::first_query ? 1 : 0;
  if (!schedule_ || !window_ || phase_ == phase::first_query) {
    return {.started = time, .submitted = time};
  }
  query_times query = schedule_->take(time);
  query.started_late = std::exchange(waited_, false) && time - tolerated_lateness > query.scheduled;
  return query;
}

void meter::give_up_backlog(arrivals& schedule, const query_times& last,
                            const ipc::window& window) {
  // A worker of a shared queue may still hold earlier arrivals. It goes on counting until it takes
  // one that was given up.
  schedule.give_up(slot_.counters(), last.completed, window, &last);
  if (!schedule.shared()) {
    finish_counting();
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
  watch_launcher(query.completed);
  if (phase_ == phase::first_query) {
    --warm_up_queries_;
    // All first queries must finish, or one would run on into the window.
    if (--first_queries_in_flight_ <= 0 && warm_up_queries_ <= 0) {
      enter(phase::running);
    }
  }
  if (phase_ != phase::running || !has_window() || !window_) {
    return;
  }
  const ipc::window window = *window_;
  if (query.completed < window.opens) {
    slot_.counters().count(query, window);
    return;
  }
  if (query.given_up) {
    finish_counting();
    return;
  }
  if (query.completed > window.closes && !keep_running()) {
    slot_.counters().count_starved(query, window);
    return;
  }
  slot_.counters().count(query, window);
  if (window.holds(query.started)) {
    slot_.state().starts.add(query.started);
  }
  if (!cpu_at_opening_) {
    cpu_at_opening_ = sample_cpu();
  }
  if (query.scheduled.value_or(query.started) >= window.closes) {
    finish_counting();
  } else if (schedule_ && query.started > window.closes + window.grace()) {
    give_up_backlog(*schedule_, query, window);
  }
}

void meter::follow(phase leaders) {
  if (phase_ == phase::first_query && leaders >= phase::running) {
    enter(phase::running);
  }
  if (phase_ != phase::running || !has_window() || !window_) {
    return;
  }
  const instant time = now();
  if (!cpu_at_opening_ && time >= window_->opens) {
    cpu_at_opening_ = sample_cpu();
  }
  if (time >= window_->closes && leaders >= phase::measured) {
    finish_counting();
  }
}

void meter::end() {
  if (phase_ != phase::running || abandoned() || !has_window()) {
    return;
  }
  if (schedule_ && window_) {
    schedule_->give_up(slot_.counters(), now(), *window_);
  }
  finish_counting();
}

}  // namespace cotenant::ipc
