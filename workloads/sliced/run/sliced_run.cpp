#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "model/settings/codecs.hpp"
#include "workloads/sliced/run/arithmetic.hpp"
#include "workloads/sliced/run/resident_queue.hpp"
#include "workloads/sliced/run/verifier.hpp"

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

std::vector<slice> all_parts_of(const query_memory& memory) {
  std::vector<slice> parts = memory.slices();
  if (memory.host_part().count > 0) {
    parts.push_back(memory.host_part());
  }
  return parts;
}

/// One query in flight: its memory, its way to the device, and the checks of its results.
class lane final : public query_lane {
 public:
  /// It submits through `ring`, or if that is null on streams with these priorities.
  lane(device::context& context, const workloads::arithmetic& arithmetic,
       const pipeline_settings& settings, std::uint64_t seed, resident_queue* ring,
       std::span<const int> priorities)
      : arithmetic_(&arithmetic),
        kind_(settings.memory),
        memory_(context, settings),
        verifier_(arithmetic, memory_.on_host(), all_parts_of(memory_), settings.refill, seed),
        query_(ring != nullptr
                   ? ring->add_lane(memory_)
                   : make_stream_submission(context, arithmetic, settings, memory_, priorities)) {}

  /// Runs one query onto poisoned outputs, checks all of them, and poisons them again.
  void verify() {
    if (kind_ == memory_kind::resident) {
      copy_whole(memory_.on_device().a, memory_.on_host().a, device::copy_direction::upload);
      copy_whole(memory_.on_device().b, memory_.on_host().b, device::copy_direction::upload);
    }
    poison_outputs();
    submit();
    query_->await();
    check_everything();
    poison_outputs();
  }

  void prepare() override {
    if (kind_ != memory_kind::resident) {
      verifier_.prepare_query();
    }
  }

  /// Also computes the CPU's part, while the device works.
  void submit() override {
    has_result_ = true;
    query_->submit();
    if (const slice part = memory_.host_part(); part.count > 0) {
      arithmetic_->compute_on_host(memory_.on_host().part(part.first, part.count));
    }
  }

  [[nodiscard]] bool finished() override { return query_->finished(); }
  void await() override { query_->await(); }
  void check() override { verifier_.check_query(); }
  [[nodiscard]] device::stream& stream_at(std::size_t index) const {
    return query_->stream_at(index);
  }

  /// Checks the whole output of the last query.
  void check_everything() {
    if (!has_result_) {
      return;
    }
    if (kind_ == memory_kind::resident) {
      copy_whole(memory_.on_host().c, memory_.on_device().c, device::copy_direction::download);
    }
    verifier_.check_everything();
  }

 private:
  void copy_whole(float* to, const float* from, device::copy_direction direction) {
    device::stream& queue = query_->stream_at(0);
    queue.copy({to, from, memory_.on_host().count * sizeof(float), direction});
    queue.synchronize();
  }

  void poison_outputs() {
    has_result_ = false;
    verifier_.poison_output();
    if (kind_ != memory_kind::mapped) {
      copy_whole(memory_.on_device().c, memory_.on_host().c, device::copy_direction::upload);
    }
  }

  const arithmetic* arithmetic_;
  memory_kind kind_;
  query_memory memory_;
  verifier verifier_;
  std::unique_ptr<submission> query_;
  bool has_result_ = false;  ///< At a low rate, a lane may never get a query.
};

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
    std::mt19937_64 seeds{site.seed};
    std::vector<int> numbers(streams());
    for (std::size_t stream = 0; std::ssize(lanes_) < settings.inflight;) {
      std::ranges::generate(numbers, [&] { return priority_of(stream++); });
      lanes_.push_back(
          std::make_unique<lane>(context, *arithmetic_, settings, seeds(), ring_.get(), numbers));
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
