#include <algorithm>

#include <fmt/format.h>

#include "analysis/runs/choosing/best_points.hpp"
#include "analysis/verdicts/verdicts.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/planning/files/study_file.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "launcher/procedures/tuning/winners.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

tuning_goal parse_goal(const std::string& text) {
  return codec::parse_as("goal", codec::choice<tuning_goal>{}, text);
}

/// The options of the search's start, which takes the first value of each setting.
measuring_options narrowed_to_start(measuring_options options) {
  const choice_list all = options.choices;
  for (setting_choice each : all) {
    each.values.resize(1);
    options.choices.set(std::move(each));
  }
  const model::settings first = options.choices.first_values();
  for (const auto& [name, value] : workloads::workload_of(first).tuning()->needed_by(first)) {
    if (options.choices.find(name) == nullptr) {
      options.choices.set(fixed_choice(name, value));
    }
  }
  // A setting that has no effect at the start is dropped here, since it may have one later on.
  const model::settings start = options.choices.first_values();
  for (const setting_choice& each : all) {
    if (each.values.size() > 1 && !each.spec->applies(start)) {
      options.choices.erase(each.spec->name);
    }
  }
  return options;
}

void check_aim(const model::scenario& start, tuning_goal goal) {
  require(!start.common.is_predicted(),
          "source: tune predicts by itself if every tenant has a profile, and measures the winner");
  require(!start.tenant_seeking_rate(),
          "rate: tune does not search for max; without a rate it seeks the most QPS within "
          "slo-p99, and at a fixed rate the lowest p99");
  require(!std::ranges::all_of(start.tenants, &tenant_settings::idle, &tenant::settings),
          "rate: at 0 there are no queries, so there is nothing to tune");
  for (const tenant& each : start.tenants) {
    analysis::check_searchable_targets(each.settings);
  }
  require(!start.common.target_ci_percent,
          "target-ci: a pilot has no limit in time, and tune has; give --repeats instead");
  require(goal != tuning_goal::qps || !analysis::beneficiaries_of(start).empty(),
          "goal: at a rate, the QPS is what arrives; allowed: p99, fewest, or qps without a rate");
  if (goal != tuning_goal::fewest) {
    return;
  }
  const auto has_rate_and_target = [](const tenant& each) {
    return each.settings.paced() && each.settings.has_target();
  };
  const auto is_paced_group = [](const model::settings& each) {
    return each.paced() && workloads::query_of(each).group;
  };
  require(std::ranges::any_of(start.tenants, has_rate_and_target),
          "goal: fewest seeks the replicas that carry a rate within a target; give both, as in "
          "--rate 1800 --slo-p99 5ms");
  require(std::ranges::none_of(start.all_settings(), is_paced_group),
          "goal: the workers of a group share each query, so they are no replicas; allowed: p99");
}

/// The options with a study file's settings among them. A single tenant's become those of a plain
/// run.
measuring_options with_study(measuring_options options, const study& base, inventory& devices) {
  require(base.cases.empty(),
          "tune: it chooses the cases itself; give it a study file with tenants and no [[case]]");
  const study whole = study_of(base, options, devices);
  options.tenants = whole.tenants.size() > 1 ? whole.tenants : std::vector<std::string>{};
  options.choices = {};
  for (const bool for_one_tenant : {false, true}) {
    for (setting_choice each : whole.choices) {
      if (each.tenant.empty() != for_one_tenant) {
        each.tenant = options.tenants.empty() ? "" : each.tenant;
        options.choices.set(std::move(each));
      }
    }
  }
  return options;
}

/// Fixes the settings whose other values the target cannot express.
void rule_out_for(export_target target, choice_list& choices) {
  for (const setting_choice& each : choices) {
    for (const setting_text& value : each.values) {
      model::settings settings = workloads::default_settings();
      each.spec->set(settings, value);
      const auto lacking = inexpressible_in(target, single_tenant(settings));
      require(!lacking, fmt::format("{}: {} cannot express {}", printable(each.label()),
                                    name_of(target), lacking.value_or("")));
    }
  }
  const sharing_abilities can = abilities_of(target);
  if (!can.mps && choices.find("sharing") == nullptr) {
    choices.set(fixed_choice("sharing", "processes"));
  }
  if (!can.masks) {
    choices.set(fixed_choice("cus", "all"));
  }
}

/// One start then serves fewer replicas too, and a winner's repeats load together.
model::scenario reusing_workers(model::scenario scenario) {
  const setting_spec& reuse = workloads::setting_named("reuse");
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    if (model::settings settings = scenario.settings_of(tenant); reuse.applies(settings)) {
      reuse.set(settings, {"workers"});
      scenario.assign(tenant, settings);
    }
  }
  return scenario;
}

analysis::sharing_question question_of(const results& planned, const choice_list& given) {
  analysis::sharing_question question{.device = planned.runs.front().machine.devices.front()};
  const environment& inherited = planned.runs.front().machine.environment;
  question.has_site_share =
      question.device.backend == backend_kind::cuda && site_mps_percent(inherited);
  if (const unit_set allowed = site_units(question.device, inherited); !allowed.empty()) {
    question.site_units = static_cast<int>(allowed.size());
  }
  for (const point& each : planned.points) {
    if (each.role == point_role::main && !each.refusal) {
      question.starts.push_back(each.scenario);
    }
  }
  const std::string work = analysis::work_of(question.starts.front());
  const bool same_work = std::ranges::all_of(question.starts, [&](const model::scenario& each) {
    return analysis::work_of(each) == work;
  });
  for (const setting_choice& each : given) {
    const setting_spec& spec = *each.spec;
    require(
        each.values.size() == 1 || (same_work && !spec.changes_live && !spec.decides_what_runs &&
                                    spec.scope != setting_scope::method),
        fmt::format("{}: tune does not search what changes the work, the load or the measuring, so "
                    "give it one value",
                    printable(each.label())));
  }
  return question;
}

class tune_request {
 public:
  [[nodiscard]] option_list options() {
    const option_spec goal = value_option(
        "goal", "NAME",
        "qps, p99, or fewest replicas within a target [p99 for one tenant at a rate, else qps].",
        goal_, parse_goal);
    const option_list refused{
        refused_option("trace", "trace the command line that tune prints"),
        refused_option("metric", "tune takes a --goal instead"),
        refused_option(
            "part", "each step of a search follows from those before it, so it cannot be divided")};
    return concatenated(
        {setting_options(options_.choices),
         {tenant_option(options_), goal,
          target_option("for", "Search only the ways of sharing that this target can express.",
                        target_)},
         printing_options(options_.output, true),
         results_options(options_.saving),
         progress_options(options_),
         planning_options(options_),
         refused});
  }

  int run(const launcher::invocation& invocation) {
    began_ = ipc::now();
    options_.complete(invocation);
    check_outputs(options_);
    require(invocation.operands.size() <= 1,
            "tune: give at most one study file; a program goes after --");
    const study base =
        invocation.operands.empty()
            ? study{}
            : parse_study(study_text(invocation.operands.front()), invocation.operands.front());
    auto launcher = launcher_for(options_);
    options_ = with_study(options_, base, launcher->devices());
    rule_out_for(target_.value_or(export_target::shell), options_.choices);
    const study heading{.title = base.title, .description = base.description};
    return options_.tenants.empty() && goal_ != tuning_goal::fewest
               ? run_for_settings(std::move(launcher), heading)
               : run_for_sharing(std::move(launcher), heading);
  }

 private:
  int run_for_settings(std::unique_ptr<worker_launcher> launcher, const study& heading) {
    constexpr int usual_starts = 20;
    const results planned = plan_command(*launcher, heading, narrowed_to_start(options_));
    const model::scenario start = planned.points.front().scenario;
    check_aim(start, goal_);
    const search_space space{start.settings_of(0), options_.choices};
    time_budget budget{start.common.budget.value_or(1min), began_, start, options_.choices, goal_};
    const results search = plan_of_search(planned, start, budget);
    if (options_.dry_run) {
      print_search_plan(search, space.searched(), budget.whole(), usual_starts, options_);
      return exit_done;
    }
    return measure_and_report(
        std::move(launcher), search, options_, [&](const run_context& context) {
          tune_settings(context, space, budget, {options_.choices, !options_.no_probe});
          return true;
        });
  }

  int run_for_sharing(std::unique_ptr<worker_launcher> launcher, const study& heading) {
    const results planned = plan_command(*launcher, heading, options_);
    analysis::sharing_question question = question_of(planned, options_.choices);
    // The recorded start keeps its own `reuse`, so the runs alone that follow it are really alone.
    const model::scenario start = question.starts.front();
    if (options_.choices.find("reuse") == nullptr) {
      std::ranges::transform(question.starts, question.starts.begin(), reusing_workers);
    }
    check_aim(start, goal_);
    time_budget budget{start.common.budget.value_or(3min), began_, start, options_.choices, goal_};
    const results search = plan_of_search(planned, start, budget);
    if (options_.dry_run) {
      const int starts =
          ((start.tenants.size() > 1 ? 9 : 3) * static_cast<int>(question.starts.size())) +
          start.common.repeats;
      print_search_plan(search, searched_settings(question, options_.choices), budget.whole(),
                        starts, options_);
      return exit_done;
    }
    return measure_and_report(
        std::move(launcher), search, options_, [&](const run_context& context) {
          // The recorded start does not show an implied `reuse`, but a resumed winner does.
          for (const std::size_t index : fresh_points(context)) {
            require(reuse_of(context.results().points[index].scenario) ==
                        reuse_of(question.starts.front()),
                    "resume: this search was begun with another --reuse");
          }
          tune_sharing(context, question, budget, {options_.choices, !options_.no_probe});
          return true;
        });
  }

  /// The plan of a search, which holds only its start.
  [[nodiscard]] results plan_of_search(const results& planned, const model::scenario& start,
                                       const time_budget& budget) const {
    results search{.runs = planned.runs,
                   .points = {{.role = point_role::candidate,
                               .scenario = budget.for_searching(start),
                               .repeats = 1}}};
    search.runs.front().goal = name_of(goal_);
    return search;
  }

  measuring_options options_;
  tuning_goal goal_ = tuning_goal::automatic;
  std::optional<export_target> target_;
  ipc::instant began_;
};

}  // namespace

subcommand tune_command() {
  const auto request = std::make_shared<tune_request>();
  return {.name = "tune",
          .help =
              "Search for the best way to run the work, or to share the device. Settings that "
              "you give are fixed.",
          .operands = "study-file",
          .operands_help = "A TOML file with the tenants and their settings.",
          .takes_program = true,
          .options = request->options(),
          .run = std::bind_front(&tune_request::run, request)};
}

}  // namespace cotenant::launcher
