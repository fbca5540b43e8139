#include "analysis/simulation/lane.hpp"

#include <cmath>
#include <utility>

namespace cotenant::analysis::simulation {

void lane::run(const recipe& query, query_load load, event done) {
  query_ = &query;
  pace_ = load.pace;
  host_pace_ = load.pace * load.coldness;
  cores_ = load.cores;
  done_ = std::move(done);
  next_call_ = 0;
  unfinished_ = query.steps.size();
  while (operations_.size() < query.steps.size()) {
    operations_.push_back(
        {.worker = worker_, .done = [this, number = operations_.size()] { complete(number); }});
  }
  for (std::size_t number = 0; const step& plan : query.steps) {
    operation& each = operations_[number++];
    each.plan = &plan;
    each.pace = pace_;
    each.obstacles = plan.dependencies + 1;
    each.has_ended = false;
  }
  machine_.cpus->add_threads(cores_);
  spend_host_time(next_host_ns());
}

/// A program that uses less than a CPU sleeps for the rest, which no neighbour lengthens.
bool lane::sleeps() const { return cores_ < 0.9; }

double lane::next_host_ns() const {
  const std::vector<step>& steps = query_->steps;
  return host_pace_ *
         (next_call_ < steps.size() ? steps[next_call_].host_ns : query_->closing_host_ns);
}

void lane::spend_host_time(double time_ns) {
  if (!sleeps()) {
    machine_.cpus->work(time_ns, [this] { make_calls(); });
    return;
  }
  machine_.cpus->add_threads(1 - cores_);
  machine_.cpus->work(time_ns * cores_, [this, time_ns] {
    machine_.cpus->add_threads(-1);
    machine_.events->after(time_ns * (1 - cores_), [this] {
      machine_.cpus->add_threads(cores_);
      make_calls();
    });
  });
}

/// Up to the next wait or sleep, the calls' times on the CPUs' clock are known in advance. So only
/// those that the device is kept waiting for need an event.
void lane::make_calls() {
  const std::vector<step>& steps = query_->steps;
  double ahead_ns = 0;
  while (next_call_ < steps.size()) {
    const std::size_t number = next_call_++;
    operations_[number].issued_ns = machine_.events->now_ns() + ahead_ns;
    operations_[number].called_ns = machine_.cpus->now_ns() + ahead_ns;
    clear_obstacle(number);
    if (const auto awaited = steps[number].awaited; awaited && !operations_[*awaited].has_ended) {
      awaited_ = awaited;
      waits_since_ns_ = machine_.events->now_ns();
      return;
    }
    ahead_ns += next_host_ns();
    if (next_call_ == steps.size() || (ahead_ns > 0 && (sleeps() || steps[next_call_].awaited))) {
      spend_host_time(ahead_ns);
      return;
    }
  }
  ++next_call_;
  finish_if_done();
}

void lane::clear_obstacle(std::size_t number) {
  // A step that sets off frees the one behind it in its hardware queue.
  for (std::optional next = number; next && --operations_[*next].obstacles == 0;
       next = operations_[*next].plan->next_in_queue) {
    if (operations_[*next].called_ns > machine_.cpus->now_ns()) {
      await_call(*next);
      return;
    }
    submit(operations_[*next]);
  }
}

void lane::await_call(std::size_t number) {
  operation& own = operations_[number];
  ++own.obstacles;
  machine_.cpus->work(std::exchange(own.called_ns, 0) - machine_.cpus->now_ns(), [this, number] {
    operations_[number].issued_ns = machine_.events->now_ns();
    clear_obstacle(number);
  });
}

void lane::submit(operation& own) const {
  // Commands cross the link too, unless a graph holds them on the device.
  constexpr double behind_upload_ns = 4000;
  const bool meets_upload = own.plan->recorded.variant != activity_variant::in_graph &&
                            machine_.copies->uploads_for_other_than(worker_);
  own.gap_ns = (own.plan->gap_ns * pace_) + (meets_upload ? behind_upload_ns : 0);
  if (own.plan->recorded.engine == engine::kernel) {
    machine_.sms->submit(own);
  } else {
    machine_.copies->submit(own);
  }
}

void lane::complete(std::size_t number) {
  operation& ended = operations_[number];
  ended.has_ended = true;
  --unfinished_;
  if (record_ != nullptr) {
    activity& seen = record_->operations.activities.emplace_back(ended.plan->recorded);
    seen.worker = static_cast<int>(worker_);
    seen.issued_ns = std::llround(ended.issued_ns);
    seen.start_ns = std::llround(ended.started_ns);
    seen.end_ns = std::llround(machine_.events->now_ns());
  }
  for (const std::size_t follower : ended.plan->followers) {
    clear_obstacle(follower);
  }
  if (awaited_ != number) {
    finish_if_done();
    return;
  }
  awaited_.reset();
  if (record_ != nullptr) {
    record_->waits.push_back({.worker = static_cast<int>(worker_),
                              .from_ns = std::llround(waits_since_ns_),
                              .to_ns = std::llround(machine_.events->now_ns())});
  }
  spend_host_time(next_host_ns());
}

void lane::finish_if_done() {
  if (unfinished_ == 0 && next_call_ > query_->steps.size()) {
    machine_.cpus->add_threads(-cores_);
    machine_.events->after(0, std::exchange(done_, {}));
  }
}

}  // namespace cotenant::analysis::simulation
