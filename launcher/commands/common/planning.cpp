#include <ctime>
#include <random>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/verdicts/verdicts.hpp"
#include "launcher/built_in.hpp"
#include "launcher/cluster/cluster.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/planning/expansion.hpp"
#include "launcher/planning/study.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

/// Applies the study's own settings for the back end: the first, if several are given.
void scale_to_backend(study& plan, const choice_list& given, inventory& devices) {
  if (plan.per_backend.empty()) {
    return;
  }
  model::settings settings = workloads::default_settings();
  for (const choice_list* list : {&std::as_const(plan.choices), &given}) {
    if (const setting_choice* backend = list->find("backend")) {
      backend->spec->set(settings, backend->values.front());
    }
  }
  plan.choices.set_all(plan.per_backend[devices.resolve(settings.backend)]);
}

bool is_axis(const study& plan, const std::string& label) {
  const setting_choice* const choice = plan.choices.find(label);
  return choice != nullptr && choice->values.size() > 1;
}

void admit_or_refuse(point& baseline, worker_launcher& launcher) {
  try {
    launcher.planner().admit(baseline.scenario);
  } catch (const input_error& error) {
    baseline.refusal = error.what();
  }
}

/// Adds a baseline for each tenant of a shared point, in which it runs alone. Points share a
/// baseline where the tenant is the same. Under `rate max` each point has its own, which repeats
/// the rates and arrivals of that point's trials.
void add_alone_points(results& planned, worker_launcher& launcher) {
  std::set<std::string> seen;
  for (const std::size_t index : analysis::design_of(planned).points) {
    const point each = planned.points[index];
    if (each.refusal || each.scenario.tenants.size() == 1) {
      continue;
    }
    const auto mirrors = each.scenario.tenant_seeking_rate() ? std::optional{index} : std::nullopt;
    for (std::size_t tenant = 0; tenant < each.scenario.tenants.size(); ++tenant) {
      const point alone{.role = point_role::alone,
                        .scenario = alone_of(each.scenario, tenant),
                        .repeats = each.repeats,
                        .mirrors = mirrors};
      if (!alone.scenario.tenants.front().settings.idle() &&
          (mirrors || seen.insert(analysis::baseline_key(alone.scenario)).second)) {
        admit_or_refuse(planned.points.emplace_back(alone), launcher);
      }
    }
  }
}

/// Adds the single-worker baselines: one copy of a job, or one worker that does a group's whole
/// work. A baseline is left out if some point measures it already.
void add_lone_copies(results& planned, worker_launcher& launcher) {
  std::set<std::string> seen;
  for (const point& each : planned.points) {
    seen.insert(each.mirrors ? "" : analysis::baseline_key(each.scenario));
  }
  for (const std::size_t index : analysis::design_of(planned).points) {
    const point each = planned.points[index];
    if (each.refusal) {
      continue;
    }
    for (std::size_t tenant = 0; tenant < each.scenario.tenants.size(); ++tenant) {
      const auto single = workloads::single_worker_form(each.scenario, tenant);
      if (single && seen.insert(analysis::baseline_key(*single)).second) {
        point lone{.role = point_role::alone, .scenario = *single, .repeats = each.repeats};
        lone.scenario.common.observe = observe_mode::off;
        admit_or_refuse(planned.points.emplace_back(lone), launcher);
      }
    }
  }
}

void check_figures(const results& planned) {
  for (const point& each : planned.points) {
    for (const tenant& one : each.scenario.tenants) {
      analysis::check_figure_targets(one.settings);
    }
  }
  const auto has_score = [](const tenant& each) {
    return workloads::query_of({{}, each.settings}).better_score.has_value();
  };
  for (const comparison_request& request : planned.comparisons) {
    require(request.metric != "score" ||
                std::ranges::any_of(planned.points[request.baseline].scenario.tenants, has_score),
            "metric: nothing here has a score; give a job or a background program a --score with "
            "one group");
  }
}

void note_devices(machine_info& machine, const model::scenario& scenario, inventory& devices) {
  for (const model::tenant& each : scenario.tenants) {
    for (std::size_t rank = 0; rank < each.settings.devices.size(); ++rank) {
      if (machine.device_of(each.settings, rank) == nullptr) {
        machine.devices.push_back(
            devices.device(each.settings.backend, each.settings.devices[rank]));
      }
    }
  }
}

/// Null unless every point is predicted. The machine is then that of the profiles, with as many
/// cards as the points name.
std::optional<machine_info> profiled_machine(const results& planned, tenant_inputs& inputs) {
  std::optional<machine_info> machine;
  std::map<backend_kind, std::vector<device_info>> cards;
  for (const point& each : planned.points) {
    if (!each.scenario.common.is_predicted()) {
      return std::nullopt;
    }
    for (const tenant& one : each.scenario.tenants) {
      const analysis::profile& program = inputs.profile_of(one.settings);
      machine = machine.value_or(program.machine);
      std::vector<device_info>& own = cards[program.device().backend];
      const int last = program.device().backend == backend_kind::host
                           ? 0
                           : std::ranges::max(one.settings.devices);
      while (std::ssize(own) <= last) {
        device_info& added = own.emplace_back(own.empty() ? program.device() : own.front());
        added.index = static_cast<int>(own.size()) - 1;
        added.uuid = added.pci_address = std::nullopt;
      }
    }
  }
  if (machine) {
    machine->devices.clear();
    for (const auto& own : cards | std::views::values) {
      analysis::append(machine->devices, own);
    }
  }
  return machine;
}

}  // namespace

void stamp_header(run_header& header, const measuring_options& options,
                  const tenant_inputs& inputs) {
  std::random_device entropy;
  header.id = fmt::format("{:08x}{:08x}", entropy(), entropy());
  header.version = version_text();
  header.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  header.command = inputs.concealed(options.words);
  header.title =
      inputs.concealed({options.output.title.empty() ? header.title : options.output.title})
          .front();
}

std::unique_ptr<worker_launcher> launcher_for(const measuring_options& options) {
  auto launcher = std::make_unique<worker_launcher>();
  if (options.like) {
    launcher->planner().assume(load_all_results({*options.like}).front().runs.front().machine);
  }
  return launcher;
}

study study_of(study plan, const measuring_options& options, inventory& devices) {
  scale_to_backend(plan, options.choices, devices);
  const bool had_axis = is_axis(plan, plan.by);
  override_choices(plan, options.choices);
  require(plan.by.empty() || !options.by.empty() || had_axis || is_axis(plan, plan.by),
          fmt::format("by: {} is not an axis of the study; give it two or more values",
                      printable(plan.by)));
  if (plan.tenants.empty()) {
    plan.tenants = options.tenants;
  }
  for (const auto& name : options.tenants) {
    require(std::ranges::count(plan.tenants, name) != 0,
            fmt::format("tenant: the study has none named {}; allowed: {}", in_quotes(name),
                        joined(plan.tenants, ", ")));
  }
  if (!options.by.empty()) {
    plan.by = options.by;
  }
  if (options.metric) {
    plan.metric = options.metric;
  }
  require(plan.tenants.size() <= workloads::most_tenants,
          fmt::format("tenant: there are {}; allowed: up to {}", plan.tenants.size(),
                      workloads::most_tenants));
  plan.margin = options.margin.value_or(plan.margin);
  if (plan.must_compare) {
    set_up_comparison(plan);
  }
  return plan;
}

results plan_command(worker_launcher& launcher, const study& base,
                     const measuring_options& options) {
  results planned =
      expand(study_of(base, options, launcher.devices()), &launcher.planner().inputs());
  check_figures(planned);
  require(!options.tolerated_loss || !planned.comparisons.empty(),
          "fail-if-slower: this study compares nothing; give it cases, or add --by SETTING");
  require(!options.metric || !planned.comparisons.empty(),
          "metric: this study compares nothing; give it cases, or add --by SETTING");
  require(
      options.by.empty() || !planned.comparisons.empty(),
      fmt::format("by: {} is not an axis here; give it two or more values", printable(options.by)));
  require(
      !options.explain || std::ranges::none_of(planned.points,
                                               [](const point& each) {
                                                 return each.scenario.common.is_predicted();
                                               }),
      "explain: only a measurement can confirm a cause; to predict a change, give it as an axis");
  run_header& header = planned.runs.front();
  stamp_header(header, options, launcher.planner().inputs());
  header.machine = describe_host();
  if (const auto machine = profiled_machine(planned, launcher.planner().inputs())) {
    launcher.planner().assume(*machine);
    header.machine = *machine;
    header.machine.devices.clear();
  }
  const std::string plan_fingerprint = fingerprint_of(planned);
  const bool by_backend = std::ranges::count(header.axes, "backend") != 0;
  for (point& each : planned.points) {
    try {
      if (by_backend && each.scenario.tenants.front().settings.backend == backend_kind::automatic &&
          launcher.devices().resolve(backend_kind::automatic) == backend_kind::host) {
        throw input_error("backend: as an arm, auto stands for the GPU, and this machine has none");
      }
      launcher.planner().admit(each.scenario);
      note_devices(header.machine, each.scenario, launcher.devices());
    } catch (const input_error& error) {
      each.refusal = error.what();
    }
  }
  require(!header.machine.devices.empty(), planned.points.front().refusal.value_or(""));
  // A point that was refused early still has `backend auto`, which would look like a difference.
  for (point& each : planned.points) {
    for (model::tenant& one : each.scenario.tenants) {
      if (one.settings.backend == backend_kind::automatic && !by_backend) {
        one.settings.backend = header.machine.devices.front().backend;
      }
    }
  }
  if (options.part) {
    header.part = options.part->part;
    header.part->plan = plan_fingerprint;
    keep_part(planned, *header.part);
  }
  add_alone_points(planned, launcher);
  add_lone_copies(planned, launcher);
  return planned;
}

}  // namespace cotenant::launcher
