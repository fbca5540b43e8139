#include "analysis/profiles/profile.hpp"

#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "analysis/statistics/summary.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/system/messages.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

constexpr const char* mps_case = "under MPS";
constexpr const char* paused_case = "with pauses";

/// A profile's own runs choose these, and a prediction does later.
void check_given(const measuring_options& options) {
  for (const setting_choice& each : options.choices) {
    const setting_spec& spec = *each.spec;
    require(each.values.size() == 1,
            fmt::format("{}: a profile is of one tenant, so give it one value",
                        printable(each.label())));
    require(!spec.is_simulated || spec.name == "devices" || spec.name == "profile" ||
                (spec.only_measures() && spec.name != "observe"),
            fmt::format("{}: a profile is of one worker alone in a closed loop; give this to "
                        "`launcher predict`",
                        spec.name));
  }
}

void add_case(study& to, const std::string& name, const setting_changes& changes) {
  study_case& added = to.cases.emplace_back(study_case{.name = name});
  for (const auto& [setting, value] : changes) {
    added.fixed.set(fixed_choice(setting, value));
  }
}

/// The runs of a profile. Their windows add up to under 45 s.
study runs_for(const model::settings& alone, const device_info& device) {
  study plan{.title = "Profile", .compare_cases = false};
  plan.choices.set(fixed_choice("repeats", "1"));
  plan.choices.set(fixed_choice("budget", "3s"));
  const workloads::workload_traits traits = workloads::traits_of(alone);
  if (traits.holds_window_open) {
    plan.choices.set(fixed_choice("duration", "1s"));
  } else {
    const bool has_one_run = device.backend != backend_kind::cuda && !traits.overlaps_queries;
    plan.choices.set(fixed_choice("warmup", "500ms+"));
    plan.choices.set(fixed_choice("duration", has_one_run ? "5s" : "1s+"));
  }
  add_case(plan, "alone", {});
  for (int requests = 2; traits.overlaps_queries && requests <= 32; requests *= 2) {
    add_case(plan, fmt::format("{} requests", requests),
             {{"inflight", std::to_string(requests)}, {"observe", "off"}});
  }
  if (device.backend != backend_kind::cuda) {
    return plan;
  }
  add_case(plan, mps_case, {{"sharing", "mps"}});
  for (const auto& [part, percent] : {std::pair{"half", "50"}, {"a quarter", "25"}}) {
    add_case(plan, fmt::format("{} as a share", part),
             {{"sharing", "mps"}, {"mps-percent", percent}});
    add_case(plan, fmt::format("{} as a mask", part),
             {{"sharing", "mps"}, {"cus", std::string{percent} + '%'}});
  }
  return plan;
}

/// Adds a run on half of the SMs while an antagonist streams through memory on the other half, and
/// a run of the antagonist by itself.
void add_antagonist(results& planned, launcher::planner& planner) {
  const auto half = std::ranges::find(planned.points, "half as a mask", &point::case_name);
  if (half == planned.points.end() || half->refusal) {
    return;
  }
  point beside = *half;
  beside.case_name = "beside the antagonist";
  beside.scenario.common.observe = observe_mode::off;
  model::settings antagonist{beside.scenario.common, workloads::default_settings()};
  for (const auto& [name, value] : setting_changes{{"size", "64Mi"},
                                                   {"memory", "resident"},
                                                   {"streams", "1"},
                                                   {"slices", "1"},
                                                   {"cus", "50%"}}) {
    workloads::setting_named(name).set(antagonist, {value});
  }
  antagonist.backend = backend_kind::cuda;
  antagonist.devices = beside.scenario.tenants.front().settings.devices;
  beside.scenario.tenants.push_back({std::string{analysis::antagonist_name}, antagonist});
  point alone{.role = point_role::alone, .scenario = beside.scenario, .repeats = 1};
  alone.scenario.tenants.erase(alone.scenario.tenants.begin());
  for (point& each : std::array{beside, alone}) {
    planner.admit(each.scenario);
    planned.points.push_back(std::move(each));
  }
}

/// The same run with a pause before each query. Null if the program sets its own pace, or if too
/// few queries would fit in the window.
std::optional<point> with_pauses(point run, double qps) {
  constexpr double load = 0.25;
  constexpr double least_rate = 10;
  tenant_settings& settings = run.scenario.tenants.front().settings;
  const workloads::workload_traits traits = workloads::traits_of(settings);
  if (run.refusal || load * qps < least_rate || !traits.has_latency || traits.holds_window_open) {
    return std::nullopt;
  }
  run.case_name = paused_case;
  run.scenario.common.duration.grows = false;
  settings.rate = {rate_rule::fixed, std::round(load * qps)};
  settings.arrival = arrival_kind::uniform;
  return run;
}

/// The run under MPS comes last, so that its process can also serve the run with pauses, whose rate
/// follows from the first run. A program's speed varies from one start to the next.
void measure_runs(const run_context& context) {
  const std::vector<point>& planned = context.results().points;
  std::vector<std::size_t> first;
  std::vector<std::size_t> last;
  for (std::size_t index = 0; index < planned.size(); ++index) {
    const std::string& name = planned[index].case_name;
    (name == mps_case || name == paused_case ? last : first).push_back(index);
  }
  measure_points(context, first);
  if (last.empty()) {
    return;
  }
  const auto alone = analysis::summarise(planned.front(), context.results().runs.front().machine);
  // A resumed profile may have its run with pauses already.
  if (auto paused = with_pauses(planned[last.front()], alone.tenants.front().mean_qps());
      paused && last.size() == 1) {
    context.launcher.planner().admit(paused->scenario);
    last.push_back(context.journal.add_point(*paused));
  }
  measure_points(context, last);
}

int run_profile(measuring_options& options, const invocation& given) {
  options.complete(given);
  check_given(options);
  require(options.saving.path || options.dry_run,
          "results: name the profile's file, as in --results model.profile");
  check_outputs(options);
  auto launcher = launcher_for(options);
  const results first = plan_command(*launcher, {}, options);
  const model::settings alone = first.points.front().scenario.settings_of(0);
  const machine_info& machine = first.runs.front().machine;
  const auto obstacle = analysis::obstacle_to_profiling(alone, machine.devices.front());
  require(!obstacle, "profile: " + obstacle.value_or(""));
  require(alone.devices.size() == 1, "devices: a profile is taken on one");
  require(analysis::in_flight_of(alone) == 1, "inflight: a profile tries several by itself");
  require(alone.backend != backend_kind::cuda || !site_mps_percent(machine.environment),
          "profile: it needs the whole GPU, and this job has an MPS share of it");

  results planned = plan_command(*launcher, runs_for(alone, machine.devices.front()), options);
  planned.runs.front().is_profile = true;
  std::erase_if(planned.points, [](const point& each) { return each.role != point_role::main; });
  add_antagonist(planned, launcher->planner());
  if (options.dry_run) {
    print_plan(planned, launcher->planner(), options);
    return exit_done;
  }
  return measure_and_report(std::move(launcher), planned, options, [&](const run_context& context) {
    probe_for_points(context, {0}, /*more_may_follow=*/true);
    measure_runs(context);
    try {
      static_cast<void>(analysis::profile_in(context.results()));
      return true;
    } catch (const input_error& cause) {
      complain("nothing can be predicted from this profile: {}", cause.what());
      return false;
    }
  });
}

}  // namespace

subcommand profile_command() {
  const auto options = std::make_shared<measuring_options>();
  return {.name = "profile",
          .help = "Measure one program alone, so that predict can compute its mixes.",
          .takes_program = true,
          .options = concatenated(
              {setting_options(options->choices),
               printing_options(options->output, false),
               {value_option("results", "FILE", "The profile to write.", options->saving.path),
                flag_option("quiet", "Show no progress.", options->quiet)},
               planning_options(*options)}),
          .run = [options](const invocation& given) { return run_profile(*options, given); }};
}

}  // namespace cotenant::launcher
