// What `launcher tune` tries with the sliced pipeline.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads {

namespace {

std::ptrdiff_t priorities_in_use(const pipeline_settings& settings) {
  return settings.kind == stream_kind::priority
             ? std::min<std::ptrdiff_t>(settings.pattern().streams_per_worker(),
                                        std::ssize(settings.priorities.front()))
             : 0;
}

/// Whether the user's settings still have an effect. For example, an order needs several slices.
bool keeps_given_settings_acting(const pipeline_settings& candidate, const pipeline_settings& start,
                                 const search_limits& limits) {
  const bool sliced = !candidate.slices_itself() && candidate.slice_count() > 1;
  const bool was_sliced = start.slice_count() > 1;
  return (limits.is_searched("streams") || candidate.streams_in_use() == start.streams_in_use()) &&
         (limits.is_searched("order") || candidate.order != issue_order::breadth_first ||
          !was_sliced || (candidate.slice_count() > 1 && candidate.submit != submit_mode::ring)) &&
         (candidate.taper == 100 || !was_sliced || sliced) &&
         (candidate.uploads == upload_mode::separate || candidate.makes_copies()) &&
         priorities_in_use(candidate) >= priorities_in_use(start) &&
         (candidate.under_mps() ||
          (candidate.mps_percent == 100 && candidate.mps_priority == mps_level::normal));
}

class sliced_tuning final : public tuning_rules {
 public:
  explicit sliced_tuning(const sliced_spec& spec) : spec_(&spec) {}

  [[nodiscard]] std::vector<knob> knobs() const override {
    return {{"inflight", {}, 64},
            {"sharing", {"threads", "mps", "processes"}},
            {"submit", {"streams", "graph", "ring"}},
            {"memory", {"pinned", "mapped"}},
            {"uploads", {"separate", "joined"}},
            {"slices", {"1", "auto"}, 64},
            {"order", {"depth-first", "breadth-first", "by-engine"}},
            {"streams", {}, 8},
            {"hw-queues", {"runtime", "8", "32"}}};
  }

  void check_given(const knob& given) const override {
    require(
        given.values.size() == 1 || std::ranges::count(given.values, "resident") == 0,
        "memory: resident moves no data, so tune cannot weigh it against others; give it alone");
  }

  [[nodiscard]] setting_changes needed_by(const model::settings& start) const override {
    return start.own<sliced_settings>().submit == submit_mode::ring
               ? setting_changes{{"memory", "mapped"}}
               : setting_changes{};
  }

  [[nodiscard]] std::vector<setting_changes> initial_candidates(
      const search_limits& limits) const override {
    std::vector<setting_changes> all{
        {{"memory", "mapped"}, {"submit", "ring"}, {"inflight", "8"}},
        {{"memory", "mapped"}, {"inflight", "4"}},
        {{"order", "by-engine"}, {"uploads", "joined"}, {"inflight", "4"}},
        {{"order", "by-engine"}, {"slices", "auto"}},
        {{"memory", "mapped"}},
        {{"memory", "mapped"}, {"submit", "ring"}},
        {{"memory", "mapped"}, {"submit", "ring"}, {"slices", "4"}},
        {{"inflight", "4"}},
        {{"order", "breadth-first"}, {"streams", "4"}, {"slices", "4"}}};
    // Threads start soonest, and no time slicing hides what the pipeline can do.
    const int slices = limits.is_free("streams") ? 1 : limits.start.own<sliced_settings>().streams;
    for (setting_changes& each : all) {
      each.insert(each.begin(), {{"sharing", "threads"}, {"slices", std::to_string(slices)}});
    }
    return all;
  }

  [[nodiscard]] setting_changes step_to(const model::settings& from, const std::string& name,
                                        const std::string& value) const override {
    const auto& own = from.own<sliced_settings>();
    setting_changes step{{name, value}};
    const auto also = [&](const setting_changes& more) {
      step.insert(step.end(), more.begin(), more.end());
    };
    if (value == "ring" || value == "mapped") {
      also({{"memory", "mapped"}, {"slices", "1"}, {"order", "depth-first"}});
    } else if (name == "memory" && own.submit == submit_mode::ring) {
      also({{"submit", "streams"}});
    } else if (name == "streams" && parse_count(value) > own.slice_count()) {
      also({{"slices", value}});
    } else if (name == "slices" && own.streams >= own.slice_count()) {
      also({{"streams", value == "auto" || value == "streams" ? "4" : value}});
    }
    return step;
  }

  void normalise(model::settings& candidate, const search_limits& limits) const override {
    tuning_rules::normalise(candidate, limits);
    const auto& own = candidate.own<sliced_settings>();
    if (!own.makes_copies()) {
      limits.assign_if_free(candidate, "uploads", "separate");
    }
    if (own.slices_itself() && own.inflight * candidate.procs > 1) {
      limits.assign_if_free(candidate, "slices", "1");
    }
    if (own.order == issue_order::by_engine ? !own.creates_streams() : own.streams_in_use() == 1) {
      limits.assign_if_free(candidate, "order", "depth-first");
    }
    if (!own.slices_itself() || own.order == issue_order::by_engine) {
      limits.assign_if_free(candidate, "streams", std::to_string(own.streams_in_use()));
    }
    const int threads = candidate.sharing == sharing_mode::threads ? candidate.procs : 1;
    if (spec_->pipeline_of(candidate).pattern().streams_per_worker() * threads <= 2) {
      limits.assign_if_free(candidate, "hw-queues", "runtime");
    }
  }

  [[nodiscard]] bool worth_trying(const model::settings& candidate,
                                  const search_limits& limits) const override {
    // A candidate that is a hundred times slower would use up the budget in its first few queries.
    constexpr double most_operations_for_one_block = 1 << 20;
    constexpr int most_steps_behind_the_link = 64;
    const pipeline_settings own = spec_->pipeline_of(candidate);
    const bool overtaxes_a_block =
        own.dependent_steps > most_steps_behind_the_link &&
        own.demand().operations / own.slice_count() >= most_operations_for_one_block;
    if ((limits.is_free("submit") && own.submit == submit_mode::ring && overtaxes_a_block) ||
        (limits.is_free("memory") && own.memory == memory_kind::mapped && own.rereads_inputs)) {
      return false;
    }
    return keeps_given_settings_acting(own, spec_->pipeline_of(limits.start), limits);
  }

 private:
  const sliced_spec* spec_;
};

}  // namespace

std::unique_ptr<tuning_rules> sliced_spec::tuning() const {
  return std::make_unique<sliced_tuning>(*this);
}

}  // namespace cotenant::workloads
