#include "analysis/causes/cautions.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "analysis/lists.hpp"
#include "analysis/verdicts/percentiles.hpp"
#include "model/scenario/variables.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {

namespace {

// The fewest completions to trust. With fewer, the part-queries at a window's edges weigh too much.
constexpr std::uint64_t fewest_completions = 10;

/// Adds the cautions of one point, or of one of its tenants, each once.
class caution_list {
 public:
  caution_list(std::vector<point_caution>& all, std::optional<std::size_t> tenant)
      : all_(&all), tenant_(tenant) {}

  void add(caution_kind kind, std::string text, std::string second_text = "") const {
    add({kind, {}, {std::move(text), std::move(second_text)}});
  }

  void add(const caution& noted) const {
    if (const point_caution entry{noted, tenant_}; std::ranges::find(*all_, entry) == all_->end()) {
      all_->push_back(entry);
    }
  }

  template <class... Number>
  void add_if(bool holds, caution_kind kind, Number... numbers) const {
    if (holds) {
      add({kind, {static_cast<double>(numbers)...}});
    }
  }

 private:
  std::vector<point_caution>* all_;
  std::optional<std::size_t> tenant_;
};

struct tenant_case {
  const point_summary& point;
  std::size_t index;
  const tenant_summary& figures;
  const model::settings& settings;
  workloads::workload_traits traits;
};

void about_trials(const caution_list& cautions, const point_summary& summary) {
  const bool was_cut = summary.source->repeats < summary.scenario().common.repeats &&
                       summary.scenario().common.duration.grows &&
                       summary.source->role == point_role::main;
  cautions.add_if(was_cut, caution_kind::budget_ended_trials, summary.trials.size());
  cautions.add_if(
      summary.trials.size() == 1 && !was_cut && !summary.scenario().tenant_seeking_rate(),
      caution_kind::one_trial);
  cautions.add_if(
      summary.independent_trials < summary.trials.size() && !summary.trials.front()->compared_run,
      caution_kind::repeated_arrivals, summary.trials.size(), summary.independent_trials);
  for (const std::string& cause : summary.source->failed_runs) {
    cautions.add(caution_kind::other_run_failed, cause);
  }
  for (const trial& each : summary.source->trials) {
    if (each.error) {
      cautions.add(caution_kind::attempt_failed, *each.error);
    }
  }
}

void about_samples(const caution_list& cautions, const tenant_case& own) {
  const tenant_summary& stats = own.figures;
  // A longer window gives more latencies only to a tenant that fills it with queries.
  const bool fills_its_window = stats.qps && !stats.has_many_errors() && !own.settings.idle() &&
                                !own.traits.counts_launches && !own.traits.holds_window_open;
  const bool thin = std::ranges::any_of(own.point.trials, [&](const trial* each) {
    return std::ranges::any_of(each->workers, [&](const worker_result& worker) {
      return std::cmp_equal(worker.tenant, own.index) && worker.counts_queries() &&
             worker.latency.count() < fewest_completions;
    });
  });
  cautions.add_if(thin && fills_its_window, caution_kind::few_completions, fewest_completions);
  cautions.add_if(stats.latency.count() < fewest_for_p99 && fills_its_window,
                  caution_kind::few_samples, fewest_for_p99);
  cautions.add_if(stats.ranks && !stats.ranks->idle_share, caution_kind::no_idle_share);
  if (const auto target = own.settings.target_ci_percent; target && stats.qps) {
    cautions.add_if(stats.qps->wider_than(*target / 100), caution_kind::interval_too_wide, *target);
  }
  // At a rate that is kept up with, QPS varies only as the arrivals do.
  cautions.add_if((!stats.offered_qps || stats.overloaded()) && stats.qps &&
                      stats.qps->wider_than(rough_interval),
                  caution_kind::trials_differ);
}

void about_unknown_settings(const caution_list& cautions, const tenant_case& own) {
  using part = workloads::unknown_setting::part;
  for (const auto& [name, setting] : workloads::unknown_settings(own.settings)) {
    if (setting.unknown == part::value) {
      cautions.add(caution_kind::unknown_value, name, joined(setting.text, ","));
    } else if (own.traits.is_known) {
      cautions.add(
          setting.unknown == part::use ? caution_kind::unknown_use : caution_kind::unknown_setting,
          name);
    }
  }
}

void about_observation(const caution_list& cautions, const tenant_case& own) {
  const bool observes = own.settings.observe == observe_mode::on;
  cautions.add_if(own.settings.backend == backend_kind::hip && observes,
                  caution_kind::hip_kernels_unseen);
  const std::vector<tenant_observation>& observed = own.point.source->observed;
  if (own.index >= observed.size() || own.settings.backend != backend_kind::cuda ||
      own.traits.is_external) {
    return;
  }
  if (const tenant_observation& seen = observed[own.index]; seen.problem) {
    cautions.add(caution_kind::kernels_unseen, *seen.problem);
  } else if (seen.unmasked_kernels > 0) {
    cautions.add({caution_kind::kernels_outside_mask,
                  {std::min(seen.unmasked_kernels / seen.kernels, 1.0)}});
  }
  cautions.add_if(own.point.trials.front()->conditions.empty() && observes,
                  caution_kind::device_unwatched);
}

void about_ring(const caution_list& cautions, const tenant_case& own) {
  const model::scenario& scenario = own.point.scenario();
  const auto has_ring = [](const model::settings& each) {
    const auto pattern = workloads::query_of(each).pattern;
    return pattern && pattern->has_resident_kernel();
  };
  const double lease_ms = to_seconds(workloads::ring_lease) * 1e3;
  if (scenario.worker_count() > 1 && own.figures.latency.quantile_ms(1) > 0.8 * lease_ms &&
      own.figures.latency.quantile_ms(0) < 0.1 * lease_ms && !own.figures.overloaded() &&
      std::ranges::any_of(scenario.all_settings(), has_ring)) {
    cautions.add(caution_kind::rings_take_turns, duration_text(workloads::ring_lease));
  }
}

void about_load(const caution_list& cautions, const tenant_case& own) {
  const tenant_summary& stats = own.figures;
  cautions.add_if(own.traits.takes_command,
                  own.traits.unmodified ? caution_kind::unverified : caution_kind::unverified_loop);
  cautions.add_if(stats.overloaded(), caution_kind::overload);
  // One in a hundred is enough to decide the p99.
  cautions.add_if(stats.late_starts * fewest_for_p99 > stats.latency.count(),
                  caution_kind::late_arrivals);
  cautions.add_if(stats.starved, caution_kind::starved);
  if (const auto& stalls = stats.stalls) {
    cautions.add({std::ranges::any_of(stats.targets | std::views::values,
                                      &target_verdict::is_missed_by_stalls)
                      ? caution_kind::stalls_miss_target
                      : caution_kind::stalls,
                  {static_cast<double>(stalls->count), stalls->longest_ms, stalls->share}});
  }
}

void about_settling(const caution_list& cautions, const tenant_case& own) {
  double settled_s = 0;
  bool is_drifting = true;
  for (const trial* each : own.point.trials) {
    settled_s = std::max(settled_s, each->course_of(own.index).settled_s);
    is_drifting = is_drifting && each->course_of(own.index).trend == latency_trend::drifting;
  }
  cautions.add_if(settled_s > 0 && !own.figures.overloaded(), caution_kind::settled_late,
                  settled_s);
  cautions.add_if(is_drifting && !own.settings.paced(), caution_kind::still_drifting);
}

/// Says what would decide a verdict that is open.
void about_open_verdicts(const caution_list& cautions, const tenant_case& own) {
  const tenant_summary& stats = own.figures;
  const bool doubts_load = own.settings.paced() && !own.settings.idle() && !stats.keeps_up;
  const bool doubts_target = own.settings.has_latency_target() && stats.evidence_needed() > 1;
  if ((!doubts_load && !doubts_target) || stats.target_met == false) {
    return;
  }
  // A fifth more, since the estimate is a matter of chance too.
  const double factor = 1.2 * stats.evidence_needed();
  const bool grows = own.settings.duration.grows || own.settings.rate.rule == rate_rule::most;
  const double windows_s = factor * own.point.measured_s();
  const double warmups_s =
      sum_of(own.point.trials, [](const trial* each) { return each->warmup_s; });
  const double searching = own.settings.rate.rule == rate_rule::most ? 2.5 : 1;
  cautions.add({doubts_load ? caution_kind::load_undecided : caution_kind::target_undecided,
                {static_cast<double>(stats.latency.count()),
                 grows ? searching * (windows_s + warmups_s)
                       : (windows_s / static_cast<double>(own.point.trials.size())) -
                             ((factor - 1) * to_seconds(own.settings.start_delay))},
                {grows ? "budget" : "duration"}});
}

void about_targets(const caution_list& cautions, const tenant_case& own) {
  const tenant_summary& stats = own.figures;
  const bool seeks = own.settings.rate.rule == rate_rule::most;
  cautions.add_if(seeks && stats.has_many_errors(), caution_kind::rate_has_errors);
  cautions.add_if(
      seeks && !stats.has_many_errors() && !stats.max_rate,
      stats.target_met == false ? caution_kind::rate_misses : caution_kind::rate_unconfirmed);
  const window_length asked = own.settings.duration;
  const auto was_lengthened = [&](const trial* each) {
    return from_seconds(each->window_s) > asked;
  };
  if (seeks && !asked.grows && !own.settings.replay &&
      !workloads::has_open_ended_window(own.point.scenario()) &&
      std::ranges::any_of(own.point.trials, was_lengthened)) {
    cautions.add(caution_kind::windows_lengthened, duration_text(asked));
  }
}

void about_requests(const caution_list& cautions, const tenant_case& own) {
  const generator_record generator = own.figures.generator.value_or(generator_record{});
  cautions.add_if(own.figures.has_many_errors(), caution_kind::many_errors);
  cautions.add_if(generator.is_saturated(), caution_kind::generator_saturated);
  cautions.add_if(generator.held_back > 0, caution_kind::arrivals_held_back);
  if (const auto& tokens = own.figures.tokens) {
    cautions.add_if(tokens->uncounted_answers > 0, caution_kind::tokens_uncounted);
    const auto buffered = own.figures.buffered_token_ms;
    const std::uint64_t sent = tokens->answer_tokens - tokens->hidden_tokens;
    cautions.add_if(tokens->uncounted_answers == 0 && !buffered &&
                        4 * sent > 5 * (tokens->gaps.count() + (tokens->answers * 2)),
                    caution_kind::tokens_in_chunks);
    cautions.add_if(buffered.has_value(), caution_kind::stream_buffered, buffered.value_or(0));
    cautions.add_if(tokens->hidden_tokens > 0, caution_kind::tokens_hidden,
                    tokens->per_answer(tokens->hidden_tokens));
    const double cached =
        tokens->per_answer(tokens->cached_tokens) / tokens->per_answer(tokens->prompt_tokens);
    cautions.add_if(cached > 0.1 && cached <= 1, caution_kind::prompts_cached, cached);
    cautions.add_if(tokens->is_common(tokens->cut_prompts), caution_kind::prompts_cut,
                    tokens->per_answer(tokens->cut_prompts));
    cautions.add_if(tokens->is_common(tokens->wrong_lengths), caution_kind::lengths_ignored,
                    tokens->per_answer(tokens->wrong_lengths));
  }
}

void about_units(const caution_list& cautions, const worker_result& worker,
                 const model::settings& settings, const machine_info& machine) {
  const units_record& units = worker.cus;
  cautions.add_if(units.asked != units.granted, caution_kind::units_differ, units.asked,
                  units.granted);
  if (settings.masked()) {
    cautions.add_if(units.observed && units.observed != units.granted,
                    caution_kind::units_seen_differ, units.granted, units.observed.value_or(0));
    cautions.add_if(std::cmp_greater(settings.cu_masks.size(), settings.procs),
                    caution_kind::masks_unused);
    cautions.add_if(units.shared, caution_kind::units_shared);
  }
  const auto device = std::ranges::find(machine.devices, worker.device, &device_info::label);
  if (device == machine.devices.end()) {
    return;
  }
  if (units.site_limit) {
    cautions.add(
        {caution_kind::site_limit,
         {1.0 * *units.site_limit, 1.0 * device->units},
         {device->backend == backend_kind::cuda ? "MPS thread percentage" : hip_mask_variable}});
  }
  cautions.add_if(units.mask && units.granted % device->shader_engines != 0,
                  caution_kind::mask_uneven, units.granted, device->shader_engines);
}

void about_priorities(const caution_list& cautions, const worker_result& worker) {
  for (const auto& priority : worker.priorities) {
    const auto level = enum_named<priority_level>(priority.asked);
    if (level && level != priority_level::normal && priority.granted == 0) {
      cautions.add({level == priority_level::low ? caution_kind::no_lower_priority
                                                 : caution_kind::no_higher_priority});
    } else if (!level && priority.asked != std::to_string(priority.granted)) {
      cautions.add({caution_kind::priority_differs, {1.0 * priority.granted}, {priority.asked}});
    }
  }
}

bool lacks_queries(const tenant_summary& stats, const model::settings& settings) {
  return std::ranges::any_of(settings.latency_targets(), [&](const latency_target& each) {
    return static_cast<double>(stats.latency.count()) <
           fewest_to_bound(each.tail(), error_of_a_look);
  });
}

/// A prediction has none of the mishaps of a measurement, but doubts of its own.
void about_prediction(const caution_list& cautions, const tenant_case& own) {
  const tenant_summary& stats = own.figures;
  cautions.add_if(stats.overloaded(), caution_kind::overload);
  cautions.add_if(stats.starved, caution_kind::starved);
  const bool doubts_load = own.settings.paced() && !own.settings.idle() && !stats.keeps_up;
  const bool doubts_target = !stats.targets.empty() && !stats.target_met;
  if (doubts_target && lacks_queries(stats, own.settings)) {
    cautions.add(caution_kind::few_simulated_queries, std::to_string(stats.latency.count()));
  } else if (doubts_load || doubts_target) {
    cautions.add(caution_kind::prediction_undecided,
                 doubts_load ? "keeping up with the rate and falling behind"
                             : "meeting the target and missing it");
  }
  cautions.add_if(own.settings.rate.rule == rate_rule::most && stats.target_met == false,
                  caution_kind::rate_misses);
  if (const auto reason = stats.predicted.value_or(tenant_prediction{}).widened_for) {
    constexpr std::array kinds{caution_kind::fewer_sms_than_profiled,
                               caution_kind::batching_approximated, caution_kind::cpus_crowded,
                               caution_kind::stream_order_inferred,
                               caution_kind::memory_use_estimated};
    cautions.add({kinds.at(static_cast<std::size_t>(*reason))});
  }
}

}  // namespace

std::string file_of(const std::string& setting, const tenant_settings& settings) {
  return workloads::setting_named(setting).display({{}, settings});
}

std::vector<caution> input_cautions(const tenant_settings& settings) {
  constexpr std::size_t most_named = 12;
  std::vector<caution> all;
  for (auto [setting, names] : settings.inputs.unused) {
    if (const std::size_t count = names.size(); count > most_named) {
      names.resize(most_named - 1);
      names.push_back(std::to_string(count - names.size()) + " more");
    }
    all.push_back({caution_kind::unused_input,
                   {},
                   {shortened(file_of(setting, settings), 80), and_list(names)}});
  }
  const trace_facts trace = settings.inputs.trace.value_or(trace_facts{});
  if (!trace.likely_counts.empty()) {
    all.push_back({caution_kind::unused_counts, {}, {shell_line({trace.likely_counts})}});
  }
  if (trace.spread_s > 0) {
    all.push_back({caution_kind::trace_spread,
                   {},
                   {settings.replay.value_or(""), duration_text(from_seconds(trace.spread_s))}});
  }
  return all;
}

std::vector<point_caution> cautions_for(const point_summary& summary) {
  std::vector<point_caution> all;
  if (!summary.measured()) {
    return all;
  }
  using topic = void (*)(const caution_list&, const tenant_case&);
  std::vector<topic> topics{about_unknown_settings, about_prediction};
  if (!summary.is_predicted()) {
    about_trials({all, std::nullopt}, summary);
    topics = {about_samples, about_unknown_settings, about_observation, about_ring,
              about_load,    about_settling,         about_targets,     about_open_verdicts,
              about_requests};
  }
  const auto tenants = summary.scenario().all_settings();
  for (std::size_t index = 0; index < tenants.size(); ++index) {
    const caution_list cautions{all, index};
    const tenant_case own{summary, index, summary.tenants[index], tenants[index],
                          workloads::traits_of(tenants[index])};
    for (const topic about : topics) {
      about(cautions, own);
    }
    for (const caution& each : input_cautions(own.settings)) {
      cautions.add(each);
    }
    if (own.settings.start_delay.count() > 0 && tenants.size() > 1) {
      cautions.add(caution_kind::began_late, duration_text(own.settings.start_delay));
    }
  }
  for (std::size_t index = 0; index < summary.workers.size() && !summary.is_predicted(); ++index) {
    const worker_result& worker = *summary.workers[index].sample;
    const auto tenant = static_cast<std::size_t>(worker.tenant);
    const model::settings& settings = tenants.at(tenant);
    const caution_list cautions{all, tenant};
    about_units(cautions, worker, settings, *summary.machine);
    for (const trial* each : summary.trials) {
      for (const caution& own :
           workloads::workload_of(settings).cautions(settings, each->workers[index])) {
        cautions.add(own);
      }
    }
    about_priorities(cautions, worker);
    cautions.add_if(settings.under_mps() && settings.backend == backend_kind::cuda &&
                        !worker.mps_client && !workloads::traits_of(settings).is_external,
                    caution_kind::mps_unconfirmed);
  }
  return all;
}

}  // namespace cotenant::analysis
