#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/group/spec/group_spec.hpp"
#include "workloads/shared_settings.hpp"

namespace cotenant::workloads::all_reduce {
namespace {

class all_reduce_spec final : public group_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "all-reduce"; }
  [[nodiscard]] std::string_view summary() const override {
    return "every worker gets the sum of all workers' vectors";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated(
        {group_spec::own_settings(), {declare_algorithm(), declare_size(&group_settings::size)}});
  }

  /// As nccl-tests defines them, for a closed loop.
  [[nodiscard]] std::vector<trial_figure> own_figures() const override {
    const auto bandwidth = [this](const tenant_trial& part, double factor) {
      return part.settings.paced()
                 ? std::nullopt
                 : std::optional{part.qps() * query(part.settings).vector_bytes / 1e9 * factor};
    };
    return {{{.key = "algbw_gb_per_s",
              .heading = "algbw GB/s",
              .interval = "algbw_gb_per_s",
              .is_speed = true,
              .noun = "algbw"},
             [=](const tenant_trial& part) { return bandwidth(part, 1); }},
            {{.key = "busbw_gb_per_s",
              .heading = "busbw GB/s",
              .interval = "busbw_gb_per_s",
              .is_speed = true,
              .noun = "busbw"},
             [=](const tenant_trial& part) {
               return bandwidth(part, 2.0 * (part.settings.procs - 1) / part.settings.procs);
             }}};
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    const std::int64_t size = settings.own<group_settings>().size;
    const auto bytes = static_cast<double>(size * element_bytes);
    const reduction_cost cost = reduction_cost_of(settings);
    return {.demand = query_demand{.kernel_bytes = cost.vectors_moved * bytes,
                                   .operations = static_cast<double>(size * (settings.procs - 1))},
            .pattern = issue_pattern{.kernels = cost.kernel_steps},
            .group = group_profile{.kernel_steps = cost.kernel_steps,
                                   .meetings = cost.meetings,
                                   .waits_in_kernel = waits_in_kernel(settings),
                                   .work_grows_with_ranks = true},
            .footprint = {.host_bytes = bytes,
                          .device_bytes = 2 * bytes,
                          .set_by = "size",
                          .lowered_by = "size or procs"},
            .vector_bytes = bytes};
  }

  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override {
    const std::int64_t size = settings.own<group_settings>().size;
    relief found = by_direct_algorithm(settings);
    if (limit == bottleneck::device_memory) {
      found.remedies = {{{{"size", std::to_string(size / 2)}}, gain_from_half_the_load}};
      return found;
    }
    if (limit == bottleneck::calls || limit == bottleneck::idle_ranks) {
      found.advice.push_back(
          {found.advice.empty() ? advice_kind::fuse_messages : advice_kind::or_fuse_messages});
      // If fixed costs are the limit, twice the bytes take no longer.
      found.remedies.push_back({.changes = {{"size", std::to_string(2 * size)}},
                                .expected_ratio = gain_from_half_the_load,
                                .expects_no_change = true});
      return found;
    }
    return group_spec::relieve(limit, settings);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<all_reduce_spec>(); }

}  // namespace cotenant::workloads::all_reduce
