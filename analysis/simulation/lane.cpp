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
  spend_host_time();
}

void lane::spend_host_time() {
  const std::vector<step>& steps = query_->steps;
  const double time_ns = host_pace_ * (next_call_ < steps.size() ? steps[next_call_].host_ns
                                                                 : query_->closing_host_ns);
  // A program that uses less than a CPU sleeps for the rest, which no neighbour lengthens.
  constexpr double never_sleeps = 0.9;
  if (cores_ >= never_sleeps) {
    machine_.cpus->work(time_ns, [this] { make_call(); });
    return;
  }
  machine_.cpus->add_threads(1 - cores_);
  machine_.cpus->work(time_ns * cores_, [this, time_ns] {
    machine_.cpus->add_threads(-1);
    machine_.events->after(time_ns * (1 - cores_), [this] {
      machine_.cpus->add_threads(cores_);
      make_call();
    });
  });
}

void lane::make_call() {
  const std::vector<step>& steps = query_->steps;
  while (next_call_ < steps.size()) {
    const std::size_t number = next_call_++;
    operations_[number].issued_ns = machine_.events->now_ns();
    clear_obstacle(number);
    if (const auto awaited = steps[number].awaited; awaited && !operations_[*awaited].has_ended) {
      awaited_ = awaited;
      waits_since_ns_ = machine_.events->now_ns();
      return;
    }
    // One call queues all the kernels of a graph.
    if (next_call_ == steps.size() || steps[next_call_].host_ns > 0) {
      spend_host_time();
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
    submit(operations_[*next]);
  }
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
  spend_host_time();
}

void lane::finish_if_done() {
  if (unfinished_ == 0 && next_call_ > query_->steps.size()) {
    machine_.cpus->add_threads(-cores_);
    machine_.events->after(0, std::exchange(done_, {}));
  }
}

}  // namespace cotenant::analysis::simulation
