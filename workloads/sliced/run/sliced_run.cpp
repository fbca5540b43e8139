#include "workloads/sliced/run/sliced_run.hpp"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "model/settings/codecs.hpp"
#include "workloads/sliced/run/lane.hpp"
#include "workloads/sliced/run/resident_queue.hpp"
#include "workloads/sliced/run/stream_submission.hpp"

namespace cotenant::workloads {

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

class sliced_run final : public workload_run {
 public:
  sliced_run(const run_site& site, const pipeline_settings& settings,
             std::unique_ptr<workloads::arithmetic> arithmetic)
      : settings_(settings),
        arithmetic_(std::move(arithmetic)),
        priorities_(settings.priorities.at(static_cast<std::size_t>(site.rank) %
                                           settings.priorities.size())) {
    device::context& context = site.context;
    const auto priority_of = [&](std::size_t stream_number) {
      return priority_number(priorities_[stream_number % priorities_.size()], context.facts());
    };
    if (settings.submit == submit_mode::ring) {
      ring_ = std::make_unique<resident_queue>(context, *arithmetic_, settings, priority_of(0));
    }
    const auto make_submission = [&](const query_memory& memory) -> std::unique_ptr<submission> {
      if (ring_) {
        return ring_->add_lane(memory);
      }
      std::vector<int> numbers(streams());
      for (std::size_t i = 0; i < streams(); ++i) {
        numbers[i] = priority_of((lanes_.size() * streams()) + i);
      }
      return std::make_unique<stream_submission>(context, *arithmetic_, settings, memory, numbers);
    };
    std::mt19937_64 seeds{site.seed};
    while (std::ssize(lanes_) < settings.inflight) {
      lanes_.push_back(
          std::make_unique<lane>(context, *arithmetic_, settings, seeds(), make_submission));
    }
  }

  [[nodiscard]] std::vector<query_lane*> lanes() override {
    std::vector<query_lane*> all(lanes_.size());
    std::ranges::transform(lanes_, all.begin(), &std::unique_ptr<lane>::get);
    return all;
  }

  [[nodiscard]] device::stream& first_stream() override { return lanes_.front()->stream_at(0); }

  void verify() override {
    for (const auto& each : lanes_) {
      each->verify();
    }
    rest();
  }

  void rest() override {
    if (ring_) {
      ring_->close();
    }
  }

  void check_everything() override {
    for (const auto& each : lanes_) {
      each->check_everything();
    }
  }

  void describe(worker_result& result) override {
    result.streams = {.asked = settings_.streams,
                      .granted = settings_.streams_in_use(),
                      .blocking = first_stream().blocking()};
    if (settings_.kind != stream_kind::priority) {
      return;
    }
    const auto in_use = static_cast<std::size_t>(settings_.pattern().streams_per_worker());
    for (std::size_t i = 0; i < std::min(priorities_.size(), in_use); ++i) {
      result.priorities.push_back(
          {.asked = codec::priority::text(priorities_[i]),
           .granted = lanes_[i / streams()]->stream_at(i % streams()).priority()});
    }
  }

 private:
  [[nodiscard]] std::size_t streams() const {
    return static_cast<std::size_t>(settings_.streams_in_use());
  }

  pipeline_settings settings_;
  std::unique_ptr<arithmetic> arithmetic_;
  std::vector<stream_priority> priorities_;  ///< This worker's list, dealt over its streams.
  std::unique_ptr<resident_queue> ring_;     ///< Null unless `submit` is `ring`.
  std::vector<std::unique_ptr<lane>> lanes_;
};

}  // namespace

std::unique_ptr<workload_run> make_sliced_run(const run_site& site,
                                              const pipeline_settings& settings,
                                              std::unique_ptr<workloads::arithmetic> arithmetic) {
  return std::make_unique<sliced_run>(site, settings, std::move(arithmetic));
}

}  // namespace cotenant::workloads
