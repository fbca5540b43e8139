#include "worker/query_loop.hpp"

#include <random>

#include "model/settings/codecs.hpp"
#include "workloads/sliced/run/stream_submission.hpp"

namespace cotenant::worker {
namespace {

int priority_number(stream_priority asked, const device::device_facts& facts) {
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

query_loop::query_loop(device::context& context, const model::settings& settings, int rank,
                       std::uint64_t seed)
    : arithmetic_(workloads::make_arithmetic(settings)),
      times_(static_cast<std::size_t>(settings.inflight)),
      profiler_(context.facts().profiler),
      ranges_(times_.size()) {
  const auto& asked =
      settings.priorities.at(static_cast<std::size_t>(rank) % settings.priorities.size());
  const auto streams = static_cast<std::size_t>(settings.streams_in_use());
  const auto priority_of = [&](std::size_t stream_number) {
    return priority_number(asked[stream_number % asked.size()], context.facts());
  };
  if (settings.submit == submit_mode::ring) {
    ring_ = std::make_unique<workloads::resident_queue>(context, *arithmetic_, settings,
                                                        priority_of(0));
  }
  const auto make_submission =
      [&](const workloads::query_memory& memory) -> std::unique_ptr<workloads::submission> {
    if (ring_) {
      return ring_->add_lane(memory);
    }
    std::vector<int> numbers(streams);
    for (std::size_t i = 0; i < streams; ++i) {
      numbers[i] = priority_of((lanes_.size() * streams) + i);
    }
    return std::make_unique<workloads::stream_submission>(context, *arithmetic_, settings, memory,
                                                          numbers);
  };
  std::mt19937_64 seeds{seed};
  while (lanes_.size() < times_.size()) {
    lanes_.push_back(std::make_unique<workloads::lane>(context, *arithmetic_, settings, seeds(),
                                                       make_submission));
  }
  if (settings.kind == stream_kind::priority) {
    for (std::size_t i = 0;
         i < std::min(asked.size(), static_cast<std::size_t>(settings.streams_per_worker())); ++i) {
      priorities_.push_back(
          {.asked = codec::priority::text(asked[i]),
           .granted = lanes_[i / streams]->query().stream_at(i % streams).priority()});
    }
  }
}

void query_loop::rest() {
  if (ring_) {
    ring_->close();
  }
}

void query_loop::verify() {
  for (const auto& each : lanes_) {
    each->verify();
  }
  rest();
}

void query_loop::start(std::size_t index, ipc::meter& meter) {
  ranges_[index] = profiler_.begin("query");
  times_[index] = meter.begin_query();
  lanes_[index]->prepare();
  lanes_[index]->query().submit();
  times_[index].submitted = ipc::now();
}

void query_loop::complete(std::size_t index) {
  lanes_[index]->query().await();
  times_[index].completed = ipc::now();
  profiler_.end(ranges_[index]);
  lanes_[index]->check();
}

void query_loop::run(ipc::meter& meter) {
  const std::size_t lanes = lanes_.size();
  std::size_t oldest = 0;
  std::size_t in_flight = 0;
  while (in_flight > 0 ? meter.keep_running() : meter.await_query()) {
    // It waits only with every lane in use, or the next arrival would be kept waiting. And what has
    // finished comes before what is due, or issuing that would count in its latency.
    if (in_flight == lanes ||
        (in_flight > 0 && meter.paced() && lanes_[oldest]->query().finished())) {
      complete(oldest);
      meter.count(times_[oldest]);
      oldest = (oldest + 1) % lanes;
      --in_flight;
    } else if (meter.query_due()) {
      start((oldest + in_flight++) % lanes, meter);
    } else {
      meter.pause();
    }
  }
  for (; in_flight > 0; --in_flight) {
    complete(oldest++ % lanes);
  }
  rest();
}

void query_loop::check_everything() {
  for (const auto& each : lanes_) {
    each->check_everything();
  }
}

}  // namespace cotenant::worker
