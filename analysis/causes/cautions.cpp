#include "analysis/causes/cautions.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/request_cautions.hpp"
#include "analysis/causes/verdict_cautions.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {
namespace {

// With fewer, the queries counted pro rata at the window's edges are a large part of the figure.
constexpr std::uint64_t fewest_completions = 10;

/// Sentences in the order in which they first came up, each with the tenants that it is about.
class caution_list {
 public:
  /// The tenant that the following sentences are about. Empty for the point as a whole.
  void turn_to(std::string tenant) { tenant_ = std::move(tenant); }

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
    const auto known = std::ranges::find(entries_, text, &entry::text);
    auto& tenants = (known != entries_.end() ? *known : entries_.emplace_back(entry{text})).tenants;
    if (!tenant_.empty() && std::ranges::count(tenants, tenant_) == 0) {
      tenants.push_back(tenant_);
    }
  }

  [[nodiscard]] std::vector<std::string> all() const {
    std::vector<std::string> texts;
    texts.reserve(entries_.size());
    for (const entry& each : entries_) {
      texts.push_back(each.tenants.empty() ? each.text : and_list(each.tenants) + ": " + each.text);
    }
    return texts;
  }

 private:
  struct entry {
    std::string text;
    std::vector<std::string> tenants;
  };

  std::string tenant_;
  std::vector<entry> entries_;
};

/// Whether a tenant has latencies that a longer window would give more of.
bool fills_its_window(const point_summary& summary, std::size_t tenant) {
  const tenant_settings& settings = summary.source->scenario.tenants[tenant].settings;
  return summary.tenants[tenant].qps && !summary.tenants[tenant].has_many_errors() &&
         !settings.idle() && !workloads::traits_of(settings).counts_launches &&
         !workloads::traits_of(settings).holds_window_open;
}

void about_samples(caution_list& cautions, const point_summary& summary, std::size_t tenant) {
  const group_summary& group = summary.tenants[tenant];
  const bool thin = std::ranges::any_of(summary.trials, [&](const trial* each) {
    return std::ranges::any_of(each->workers, [&](const worker_result& worker) {
      return std::cmp_equal(worker.tenant, tenant) && worker.counts_queries() &&
             worker.latency.count() < fewest_completions;
    });
  });
  if (thin && fills_its_window(summary, tenant)) {
    cautions.add(
        "A worker completed fewer than {} queries in a window, too few to trust. Raise --duration.",
        fewest_completions);
  }
  if (group.latency.count() < fewest_for_p99 && fills_its_window(summary, tenant)) {
    cautions.add(
        "Fewer than {} latency samples: p99 is no more than the maximum. Raise --duration.",
        fewest_for_p99);
  }
  if (group.ranks && !group.ranks->idle_share) {
    cautions.add(
        "The ranks' threads were too often off their CPUs to see when steps ended, so there is no "
        "idle share. Give each rank a CPU.");
  }
  if (const auto target = summary.source->scenario.common.target_ci_percent;
      target && group.qps && group.qps->wider_than(*target / 100)) {
    cautions.add(
        "target-ci was not reached: the interval of QPS is wider than {}%. Raise --duration or "
        "--repeats.",
        *target);
  }
  // At a rate that is kept up with, QPS varies only as the arrivals do.
  if ((!group.offered_qps || group.overloaded) && group.qps &&
      group.qps->wider_than(rough_interval)) {
    cautions.add(
        "The trials differ widely. Raise --duration or --repeats, or use a quieter machine.");
  }
}

void about_trials(caution_list& cautions, const point_summary& summary) {
  if (summary.trials.size() == 1) {
    cautions.add("One trial gives no interval. Use --repeats 3 or more.");
  }
  if (summary.independent_trials < summary.trials.size() && !summary.trials.front()->compared_run) {
    cautions.add(
        "These {} trials repeat {} of arrivals, and count as only so many. Give each run another "
        "--seed.",
        summary.trials.size(),
        counted(static_cast<std::int64_t>(summary.independent_trials), "set"));
  }
  for (const std::string& cause : summary.source->failed_runs) {
    cautions.add("Another run of this failed, and is left out: {}", cause);
  }
  for (const trial& each : summary.source->trials) {
    if (each.error) {
      cautions.add("An earlier attempt failed and was run again: {}", *each.error);
    }
  }
}

void about_load(caution_list& cautions, const group_summary& group,
                const model::settings& settings) {
  if (const auto traits = workloads::traits_of(settings); traits.unmodified) {
    cautions.add("Unverified: cotenant cannot check a program's results.");
  } else if (traits.takes_command) {
    cautions.add(
        "Unverified: cotenant cannot check a program's results, or that its queries wait for the "
        "device.");
  }
  if (group.overloaded) {
    cautions.add(
        "Overload: queries arrive faster than they are served, so latencies grow with the window's "
        "length and are only lower bounds.");
  }
  // One in a hundred is enough to decide the p99.
  if (group.late_starts * fewest_for_p99 > group.latency.count()) {
    cautions.add(
        "The load generator issued over 1% of the queries late, which is in their latency. Leave "
        "it a free CPU.");
  }
}

void about_later_settings(caution_list& cautions, const model::settings& settings) {
  using part = workloads::unknown_setting::part;
  for (const auto& [name, carried] : workloads::unknown_settings(settings)) {
    if (carried.unknown == part::value) {
      cautions.add(
          "This version does not know {} {}, so it gives the measured figures but no GB/s or "
          "findings.",
          name, joined(carried.text, ","));
    } else if (workloads::traits_of(settings).is_known) {
      cautions.add(
          "This version does not know {} {}{}, so GB/s and the findings take no account of it.",
          carried.unknown == part::use ? "what" : "the setting", name,
          carried.unknown == part::use ? " does here" : "");
    }
  }
}

void about_ring(caution_list& cautions, const group_summary& group,
                const model::scenario& scenario) {
  const bool has_ring =
      std::ranges::any_of(scenario.all_settings(), [](const model::settings& each) {
        const auto pattern = workloads::query_of(each).pattern;
        return pattern && pattern->has_resident_kernel();
      });
  const double lease_ms = to_seconds(workloads::ring_lease) * 1e3;
  if (has_ring && scenario.worker_count() > 1 && group.latency.quantile_ms(1) > 0.8 * lease_ms &&
      group.latency.quantile_ms(0) < 0.1 * lease_ms && !group.overloaded) {
    cautions.add(
        "Some queries waited about as long as a ring's kernel stays ({}), so the workers may be "
        "taking turns. Give each ring a hardware queue and units of its own.",
        duration_text(workloads::ring_lease));
  }
}

void about_units(caution_list& cautions, const units_record& units,
                 const model::settings& settings) {
  if (units.asked != units.granted) {
    cautions.add("Asked for {} compute units per worker; granted {}.", units.asked, units.granted);
  }
  if (!settings.masked()) {
    return;
  }
  if (units.observed && units.observed != units.granted) {
    cautions.add("Of {} compute units granted, a probe kernel ran on {}.", units.granted,
                 *units.observed);
  }
  if (std::cmp_greater(settings.cu_masks.size(), settings.procs)) {
    cautions.add("There are more masks than workers, so the last go unused.");
  }
  if (units.shared) {
    cautions.add("Workers share some of their compute units.");
  }
}

void about_device_limits(caution_list& cautions, const units_record& units,
                         const device_info& device) {
  if (units.site_limit) {
    cautions.add("The job's {} limits each worker to {} of the device's {} units.",
                 device.backend == backend_kind::cuda ? mps_percent_variable : hip_mask_variable,
                 *units.site_limit, device.units);
  }
  if (units.mask && units.granted % device.shader_engines != 0) {
    cautions.add(
        "A mask of {} units is uneven over the {} shader engines, and the engine with the fewest "
        "may set the pace. Use a multiple of {}.",
        units.granted, device.shader_engines, device.shader_engines);
  }
}

void about_observation(caution_list& cautions, const point_summary& summary, std::size_t tenant) {
  const point& source = *summary.source;
  const model::settings settings = source.scenario.settings_of(tenant);

  if (settings.backend == backend_kind::hip && settings.observe == observe_mode::on) {
    cautions.add(
        "On HIP, kernels are not seen: the findings rest on the device's figures and on what a "
        "workload declares.");
  }
  if (tenant >= source.observed.size() || settings.backend != backend_kind::cuda ||
      workloads::traits_of(settings).is_external) {
    return;
  }
  const tenant_observation& seen = source.observed[tenant];
  if (seen.problem) {
    cautions.add("Kernels were not seen: {}.", *seen.problem);
  } else if (seen.unmasked_kernels > 0) {
    cautions.add("Kernels did not all stay within the mask: {} ran outside it.",
                 percent_text(std::min(seen.unmasked_kernels / seen.kernels, 1.0)));
  }
  if (summary.trials.front()->conditions.empty() && settings.observe == observe_mode::on) {
    cautions.add(
        "The device was not watched from outside: that needs NVML, and its header nvml.h when "
        "cotenant is built.");
  }
}

void about_priorities(caution_list& cautions, const worker_result& worker) {
  for (const auto& priority : worker.priorities) {
    const auto level = enum_named<priority_level>(priority.asked);
    if (level && level != priority_level::normal && priority.granted == 0) {
      cautions.add("This device has no priority {} normal, so {} equals normal.",
                   level == priority_level::low ? "below" : "above", priority.asked);
    } else if (!level && priority.asked != std::to_string(priority.granted)) {
      cautions.add("Asked for priority {}; granted {}.", priority.asked, priority.granted);
    }
  }
}

}  // namespace

std::vector<std::string> cautions_for(const point_summary& summary) {
  if (!summary.measured()) {
    return {};
  }
  caution_list cautions;
  about_trials(cautions, summary);
  const auto tenants = summary.source->scenario.all_settings();
  const auto turn_to = [&](std::size_t tenant) {
    cautions.turn_to(tenants.size() > 1 ? summary.source->scenario.tenants[tenant].name : "");
  };
  for (std::size_t index = 0; const model::settings& each : tenants) {
    turn_to(index);
    about_samples(cautions, summary, index);
    about_later_settings(cautions, each);
    about_observation(cautions, summary, index);
    about_ring(cautions, summary.tenants[index], summary.source->scenario);
    about_load(cautions, summary.tenants[index], each);
    std::vector<std::string> own = verdict_cautions(summary, index);
    std::ranges::move(request_cautions(summary.tenants[index]), std::back_inserter(own));
    if (each.start_delay.count() > 0 && tenants.size() > 1) {
      own.push_back(
          fmt::format("It began {} into the window. Its own figures are of the rest, and the "
                      "others' are of the whole.",
                      duration_text(each.start_delay)));
    }
    for (const std::string& text : own) {
      cautions.add("{}", text);
    }
    ++index;
  }
  for (const auto& worker : summary.workers) {
    const model::settings& settings = tenants.at(static_cast<std::size_t>(worker.sample->tenant));
    turn_to(static_cast<std::size_t>(worker.sample->tenant));
    about_units(cautions, worker.sample->cus, settings);
    for (const device_info& device : summary.machine->devices) {
      if (device.label() == worker.sample->device) {
        about_device_limits(cautions, worker.sample->cus, device);
      }
    }
    for (const trial* each : summary.trials) {
      const worker_result& result =
          each->workers[static_cast<std::size_t>(&worker - summary.workers.data())];
      for (const std::string& text : workloads::workload_of(settings).cautions(settings, result)) {
        cautions.add("{}", text);
      }
    }
    about_priorities(cautions, *worker.sample);
    if (settings.under_mps() && settings.backend == backend_kind::cuda &&
        !worker.sample->mps_client && !workloads::traits_of(settings).is_external) {
      cautions.add("It could not be confirmed that the workers were MPS clients.");
    }
  }
  return cautions.all();
}

std::vector<std::string> later_release_notes(const run_header& run) {
  std::vector<std::string> notes;
  notes.reserve(run.unknown_roles.size() + run.left_out.size());
  for (const auto& [role, count] : run.unknown_roles) {
    notes.push_back(
        fmt::format("This version does not know the role {}, so the report leaves out {}.",
                    in_quotes(role), counted(count, "point")));
  }
  for (const std::string& type : run.left_out) {
    notes.push_back(fmt::format(
        "A {} names something that this version does not know, and is left out.", type));
  }
  return notes;
}

}  // namespace cotenant::analysis
