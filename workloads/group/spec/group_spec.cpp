#include "workloads/group/spec/group_spec.hpp"

#include <utility>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "workloads/group/kernels.hpp"

namespace cotenant::workloads {
namespace {

/// `tune` leaves `procs` alone, because the number of ranks defines the work.
class group_tuning final : public tuning_rules {
 public:
  explicit group_tuning(knob own) : own_(std::move(own)) {}

  [[nodiscard]] std::vector<knob> knobs() const override {
    return {{"sharing", {"mps", "threads", "processes"}},
            {"peer-wait", {"host", "stream", "kernel"}},
            own_};
  }

  [[nodiscard]] std::vector<setting_changes> initial_candidates(
      const search_limits& /*limits*/) const override {
    return {{{"sharing", "mps"}, {"peer-wait", "stream"}}, {{"sharing", "threads"}}};
  }

  /// A spinning kernel between processes that take turns is hundreds of times slower.
  [[nodiscard]] bool worth_trying(const model::settings& candidate,
                                  const search_limits& limits) const override {
    return tuning_rules::worth_trying(candidate, limits) &&
           (!waits_in_kernel(candidate) || candidate.under_mps() || !limits.is_free("peer-wait"));
  }

 private:
  knob own_;
};

}  // namespace

std::vector<setting_spec> group_spec::own_settings() const {
  return {declare(&group_settings::peer_wait, codec::choice<peer_wait_mode>{},
                  {.name = "peer-wait",
                   .default_text = "host",
                   .help = "Where a rank waits for another: on the host, in its stream, or in a "
                           "kernel that spins for at most timeout, or else 30s.",
                   .needs = "workload all-reduce, stages or split-matmul",
                   .shown = shown_when::always})};
}

setting_spec declare_algorithm() {
  return declare(&group_settings::algorithm, codec::choice<reduce_algorithm>{},
                 {.name = "algorithm",
                  .default_text = "ring",
                  .help = "How an all-reduce is done. ring passes chunks from rank to rank; direct "
                          "has each rank sum its chunk from all ranks and write it to all.",
                  .needs = "workload all-reduce or split-matmul",
                  .shown = shown_when::always});
}

setting_spec declare_layers() {
  return declare(&group_settings::layers, codec::or_word<codec::integer>{"auto", {1, 1024}},
                 {.name = "layers",
                  .default_text = "auto",
                  .help = "Matrix products in a query, each of the result of the one before. auto "
                          "is one for each stage, or one for split-matmul.",
                  .needs = "workload stages or split-matmul",
                  .effect = work_effect::changes});
}

void group_spec::check(const model::scenario& scenario, std::size_t tenant) const {
  const model::settings settings = scenario.settings_of(tenant);
  const peer_wait_mode wait = settings.own<group_settings>().peer_wait;
  require(settings.procs <= most_ranks,
          fmt::format("procs: {} ranks are too many for {}; allowed: 1 to {}", settings.procs,
                      name(), most_ranks));
  require(wait == peer_wait_mode::host || settings.sharing != sharing_mode::threads,
          fmt::format("peer-wait: threads share hardware queues, so a wait in a {} could hold up "
                      "the rank that it waits for, "
                      "for ever; allowed with sharing threads: host",
                      name_of(wait)));
  require(settings.start == start_order::together,
          "start: the ranks of a group cannot load without each other; allowed: together");
}

relief group_spec::relieve(bottleneck limit, const model::settings& /*settings*/) const {
  if (limit == bottleneck::spinning_wait) {
    return by_setting(advice_kind::yield_the_device, "peer-wait", "stream");
  }
  return {};
}

std::unique_ptr<tuning_rules> group_spec::tuning() const {
  return std::make_unique<group_tuning>(own_knob());
}

reduction_cost reduction_cost_of(const model::settings& settings) {
  const int hops = settings.procs - 1;
  if (settings.own<group_settings>().algorithm == reduce_algorithm::ring && hops > 0) {
    // A hop of the first half reads two chunks and writes one; of the second, it copies one.
    return {.kernel_steps = 2 * hops, .meetings = 2 * hops, .vectors_moved = 5.0 * hops};
  }
  return {.kernel_steps = 1, .meetings = hops > 0 ? 2 : 0, .vectors_moved = 2.0 * settings.procs};
}

relief by_direct_algorithm(const model::settings& settings) {
  if (settings.own<group_settings>().algorithm != reduce_algorithm::ring || settings.procs < 3) {
    return {};
  }
  return by_setting(advice_kind::direct_algorithm, "algorithm", "direct");
}

}  // namespace cotenant::workloads
