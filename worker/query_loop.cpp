#include "worker/query_loop.hpp"

#include <random>

#include "model/settings/codecs.hpp"
#include "workloads/sliced/run/stream_submission.hpp"

namespace cotenant {
namespace {

int priority_number(stream_priority asked, const device_facts& facts) {
  switch (asked.level) {
    case priority_level::high:
      return facts.highest_priority;
    case priority_level::low:
      return facts.lowest_priority;
    case priority_level::number:
      return asked.number;
    default:
      return 0;
  }
}

}  // namespace

pipeline::pipeline(device& on, const settings& values, int rank, std::uint64_t seed)
    : work_(make_workload(values)),
      times_(static_cast<std::size_t>(values.inflight)),
      profiler_(on.facts().profiler),
      ranges_(times_.size()) {
  const auto& asked =
      values.priorities.at(static_cast<std::size_t>(rank) % values.priorities.size());
  const auto streams = static_cast<std::size_t>(values.streams_in_use());
  const auto priority_of = [&](std::size_t stream_number) {
    return priority_number(asked[stream_number % asked.size()], on.facts());
  };
  if (values.submit == submit_mode::ring) {
    ring_ = std::make_unique<query_ring>(on, *work_, values, priority_of(0));
  }
  const auto make_submission = [&](const query_memory& memory) -> std::unique_ptr<submission> {
    if (ring_) {
      return ring_->add_lane(memory);
    }
    std::vector<int> numbers(streams);
    for (std::size_t i = 0; i < streams; ++i) {
      numbers[i] = priority_of((lanes_.size() * streams) + i);
    }
    return std::make_unique<stream_submission>(on, *work_, values, memory, numbers);
  };
  std::mt19937_64 seeds{seed};
  while (lanes_.size() < times_.size()) {
    lanes_.push_back(std::make_unique<lane>(on, *work_, values, seeds(), make_submission));
  }
  if (values.kind == stream_kind::priority) {
    for (std::size_t i = 0;
         i < std::min(asked.size(), static_cast<std::size_t>(values.streams_per_worker())); ++i) {
      priorities_.push_back(
          {.asked = codec::priority::text(asked[i]),
           .granted = lanes_[i / streams]->query().stream_at(i % streams).priority()});
    }
  }
}

void pipeline::rest() {
  if (ring_) {
    ring_->close();
  }
}

void pipeline::verify() {
  for (const auto& each : lanes_) {
    each->verify();
  }
  rest();
}

void pipeline::start(std::size_t index, meter& counter) {
  ranges_[index] = profiler_.begin("query");
  times_[index] = counter.begin_query();
  lanes_[index]->prepare();
  lanes_[index]->query().submit();
  times_[index].submitted = now();
}

void pipeline::complete(std::size_t index) {
  lanes_[index]->query().await();
  times_[index].completed = now();
  profiler_.end(ranges_[index]);
  lanes_[index]->check();
}

void pipeline::run(meter& counter) {
  const std::size_t lanes = lanes_.size();
  std::size_t oldest = 0;
  std::size_t in_flight = 0;
  while (in_flight > 0 ? counter.keep_running() : counter.await_query()) {
    // It waits only with every lane in use, or the next arrival would be kept waiting. And what has
    // finished comes before what is due, or issuing that would count in its latency.
    if (in_flight == lanes ||
        (in_flight > 0 && counter.paced() && lanes_[oldest]->query().finished())) {
      complete(oldest);
      counter.count(times_[oldest]);
      oldest = (oldest + 1) % lanes;
      --in_flight;
    } else if (counter.query_due()) {
      start((oldest + in_flight++) % lanes, counter);
    } else {
      counter.pause();
    }
  }
  for (; in_flight > 0; --in_flight) {
    complete(oldest++ % lanes);
  }
  rest();
}

void pipeline::check_everything() {
  for (const auto& each : lanes_) {
    each->check_everything();
  }
}

}  // namespace cotenant
