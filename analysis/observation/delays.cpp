#include "analysis/observation/delays.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "analysis/lists.hpp"

namespace cotenant::analysis {

namespace {

/// A number of operations on each engine.
class engine_counts {
 public:
  int& operator[](model::engine engine) { return counts_.at(static_cast<std::size_t>(engine)); }
  int operator[](model::engine engine) const {
    return counts_.at(static_cast<std::size_t>(engine));
  }
  [[nodiscard]] int copies() const { return (*this)[engine::upload] + (*this)[engine::download]; }
  [[nodiscard]] bool any() const { return copies() + (*this)[engine::kernel] > 0; }

 private:
  std::array<int, 3> counts_{};
};

struct worker_state {
  engine_counts ready;
  engine_counts running;
  std::map<int, int> ready_by_stream;
  std::map<int, std::pair<int, int>> ready_and_running_by_queue;  ///< Kernels only.

  [[nodiscard]] bool waits_in_a_shared_queue() const {
    return std::ranges::any_of(ready_and_running_by_queue, [](const auto& queue) {
      return queue.second.first > 0 && queue.second.second > 0;
    });
  }
};

class device_walk {
 public:
  device_walk(const recording& recorded, const recording_setup& setup, int device,
              std::vector<tenant_observation>& tenants, std::span<delay_account> accounts)
      : setup_(&setup),
        tenants_(&tenants),
        accounts_(accounts),
        edges_(edges_on(device, recorded, setup)),
        length_ns_(complete_stretch_ns(recorded)),
        states_(setup.workers.size()) {
    for (std::size_t worker = 0; worker < setup.workers.size(); ++worker) {
      if (setup.workers[worker].device == device) {
        workers_.push_back(worker);
      }
    }
  }

  void walk() {
    for (auto next = edges_.cbegin(); next != edges_.cend();) {
      const edge& current = *next++;
      apply(current);
      if (time_sliced() && current.shows_holder()) {
        begin_slice(current, std::find_if(next, edges_.cend(), std::mem_fn(&edge::shows_holder)));
      }
      if (next != edges_.cend() && inside(current.time_ns, next->time_ns) > 0) {
        account(current.time_ns, next->time_ns);
      }
    }
    for (const auto& [key, time] : delays_) {
      if (const auto& [victim, tenant, kind] = key; time > 0) {
        (*tenants_)[victim].delays.push_back({.tenant = tenant, .kind = kind, .time = time});
      }
    }
  }

 private:
  [[nodiscard]] bool time_sliced() const {
    return setup_->sharing == sharing_mode::processes && workers_.size() > 1;
  }
  [[nodiscard]] std::size_t tenant_of(std::size_t worker) const {
    return setup_->workers[worker].tenant;
  }
  [[nodiscard]] tenant_observation& observation_of(std::size_t worker) const {
    return (*tenants_)[tenant_of(worker)];
  }

  /// The part of a span that lies in the window, as a share of the window.
  [[nodiscard]] double inside(std::int64_t from_ns, std::int64_t to_ns) const {
    return static_cast<double>(std::max<std::int64_t>(
               std::min(to_ns, length_ns_) - std::max<std::int64_t>(from_ns, 0), 0)) /
           static_cast<double>(length_ns_);
  }

  void apply(const edge& next) {
    const activity& operation = *next.operation;
    worker_state& state = states_[next.worker()];
    const int ready =
        next.kind == edge_kind::ready ? 1 : -static_cast<int>(next.kind == edge_kind::start);
    const int running =
        next.kind == edge_kind::start ? 1 : -static_cast<int>(next.kind == edge_kind::end);
    state.ready[operation.engine] += ready;
    state.running[operation.engine] += running;

    if (setup_->sharing == sharing_mode::threads) {
      state.ready_by_stream[operation.stream] += ready;
      if (running > 0) {
        stream_user_[operation.stream] = next.worker();
      }
    }
    if (operation.is_kernel() && operation.variant == activity_variant::plain) {
      state.ready_and_running_by_queue[operation.queue].first += ready;
      state.ready_and_running_by_queue[operation.queue].second += running;
    }
  }

  void begin_slice(const edge& first, std::vector<edge>::const_iterator second) {
    has_slice_ = true;
    slice_ = time_slice_between(first, second != edges_.cend() ? *second : first,
                                running_on(engine::kernel), *setup_);
    if (slice_.before != slice_.after && inside(second->time_ns, second->time_ns + 1) > 0) {
      observation_of(slice_.after).turns += 1e9 / static_cast<double>(length_ns_);
    }
  }

  [[nodiscard]] std::vector<std::size_t> running_on(model::engine engine) const {
    return filtered(workers_,
                    [&](std::size_t worker) { return states_[worker].running[engine] > 0; });
  }

  /// Divides a time among those of the workers that are not the victim. False if there is none.
  bool charge(std::size_t victim, std::span<const std::size_t> workers, delay_kind kind,
              double time) {
    const auto others =
        static_cast<double>(std::ssize(workers) - std::ranges::count(workers, victim));
    for (const std::size_t worker : workers) {
      if (worker != victim) {
        delays_[{tenant_of(victim), tenant_of(worker), kind}] += time / others;
      }
    }
    if (others > 0 && time > 0 && !accounts_.empty()) {
      accounts_[victim].add(kind, span_end_ns_, time * static_cast<double>(length_ns_));
    }
    return others > 0;
  }

  /// One span in which nothing starts or ends.
  struct span {
    double time = 0;
    double switching = 0;
    std::array<std::vector<std::size_t>, 3> running;

    [[nodiscard]] const std::vector<std::size_t>& on(model::engine engine) const {
      return running.at(static_cast<std::size_t>(engine));
    }
  };

  void account(std::int64_t from_ns, std::int64_t to_ns) {
    span_end_ns_ = to_ns;
    const span now{.time = inside(from_ns, to_ns),
                   .switching = inside(std::max(from_ns, slice_.switch_from_ns),
                                       std::min(to_ns, slice_.switch_to_ns)),
                   .running = {running_on(engine::upload), running_on(engine::kernel),
                               running_on(engine::download)}};
    std::optional<std::size_t> counted_tenant;
    for (const std::size_t worker : workers_) {
      const worker_state& state = states_[worker];
      if (!state.ready.any() && !state.running.any()) {
        continue;
      }
      const double busy = busy_time(worker, now);
      const double active = state.running.copies() > 0 ? now.time : busy;
      tenant_observation& own = observation_of(worker);
      own.pending += now.time;
      own.busy += busy;
      own.active += active;
      own.uploading += state.running[engine::upload] > 0 ? now.time : 0;
      own.downloading += state.running[engine::download] > 0 ? now.time : 0;
      if (busy > 0 && (time_sliced() ||
                       std::exchange(counted_tenant, tenant_of(worker)) != tenant_of(worker))) {
        own.any_busy += busy;
      }
      account_overlaps(worker, now, busy);
      if (active < now.time) {
        account_delay(worker, now, now.time - active);
      }
    }
  }

  [[nodiscard]] double busy_time(std::size_t worker, const span& now) const {
    if (states_[worker].running[engine::kernel] == 0) {
      return 0;
    }
    if (!time_sliced()) {
      return now.time;
    }
    return std::ranges::count(slice_.holders, worker) == 0
               ? 0
               : (now.time - now.switching) / static_cast<double>(slice_.holders.size());
  }

  void account_overlaps(std::size_t worker, const span& now, double busy) {
    const worker_state& state = states_[worker];
    if (busy > 0 && !time_sliced()) {
      charge(worker, now.on(engine::kernel), delay_kind::kernel_overlap, busy);
    }
    for (const model::engine direction : {engine::upload, engine::download}) {
      if (state.running[direction] > 0) {
        charge(worker, now.on(direction), delay_kind::copy_overlap, now.time);
      }
    }
    if (busy > 0 && state.waits_in_a_shared_queue()) {
      delays_[{tenant_of(worker), tenant_of(worker), delay_kind::queue}] += busy;
    }
  }

  /// For a worker that has work and runs none of it. What fits no cause is its own latency.
  void account_delay(std::size_t worker, const span& now, double time) {
    const worker_state& state = states_[worker];
    for (const auto& [stream, ready] : state.ready_by_stream) {
      const auto user = stream_user_.find(stream);
      if (ready > 0 && user != stream_user_.end() && states_[user->second].running.any() &&
          charge(worker, std::array{user->second}, delay_kind::stream, time)) {
        return;
      }
    }
    for (const model::engine direction : {engine::upload, engine::download}) {
      if (state.ready[direction] > 0 && charge(worker, now.on(direction), delay_kind::copy, time)) {
        return;
      }
    }
    if (!time_sliced()) {
      if (state.ready[engine::kernel] > 0) {
        charge(worker, now.on(engine::kernel), delay_kind::units, time);
      }
      return;
    }
    if (!has_slice_) {
      return;  // no kernel has shown yet who has the device
    }
    // A switch is charged to the process that had the device, or else to the one that gets it.
    const std::array other{slice_.before != worker ? slice_.before : slice_.after};
    charge(worker, other, delay_kind::switching, now.switching);
    if (!charge(worker, slice_.holders, delay_kind::turn, time - now.switching)) {
      charge(worker, other, delay_kind::turn, time - now.switching);
    }
  }

  const recording_setup* setup_;
  std::vector<tenant_observation>* tenants_;
  std::span<delay_account> accounts_;
  std::int64_t span_end_ns_ = 0;
  std::vector<edge> edges_;
  std::int64_t length_ns_;
  std::vector<std::size_t> workers_;  ///< Those on this device.
  std::vector<worker_state> states_;
  std::map<int, std::size_t> stream_user_;  ///< The thread that last used each stream.
  time_slice slice_;
  bool has_slice_ = false;
  std::map<std::tuple<std::size_t, std::size_t, delay_kind>, double> delays_;
};

}  // namespace

void add_times_and_delays(const recording& recorded, const recording_setup& setup,
                          std::vector<tenant_observation>& tenants,
                          std::span<delay_account> accounts) {
  std::set<int> devices;
  for (const recorded_worker& worker : setup.workers) {
    if (devices.insert(worker.device).second) {
      device_walk{recorded, setup, worker.device, tenants, accounts}.walk();
    }
  }
}

}  // namespace cotenant::analysis
