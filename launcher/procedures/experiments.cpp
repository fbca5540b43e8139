#include <fmt/format.h>

#include "analysis/causes/diagnosis.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/report/report.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

// With two trials an interval is too wide to show anything but a vast effect.
constexpr int fewest_repeats = 3;

/// Makes the changes to one tenant, and returns those that changed anything, as flags.
std::vector<std::string> apply_changes(model::scenario& scenario, std::size_t tenant,
                                       const setting_changes& changes) {
  std::vector<std::string> flags;
  model::settings settings = scenario.settings_of(tenant);
  for (const auto& [name, value] : changes) {
    const setting_spec& spec = workloads::setting_named(name);
    if (!spec.applies(settings)) {
      continue;
    }
    const setting_text before = spec.get(settings);
    spec.set(settings, {value});
    if (spec.get(settings) != before) {
      flags.push_back(fmt::format("--{} {}", name, spec.display(settings)));
    }
  }
  scenario.assign(tenant, settings);
  return flags;
}

/// Changes the scenario, and returns the test with the change described. Throws input_error if the
/// remedy changes nothing.
experiment apply_remedy(model::scenario& scenario, experiment test, const workloads::remedy& cure) {
  const std::vector<std::string> own = apply_changes(scenario, test.tenant, cure.changes);
  std::vector<std::string> others;
  for (std::size_t index = 0; index < scenario.tenants.size(); ++index) {
    if (index == test.tenant) {
      continue;
    }
    for (const std::string& flag : apply_changes(scenario, index, cure.changes_to_others)) {
      if (std::ranges::count(own, flag) + std::ranges::count(others, flag) == 0) {
        others.push_back(flag);
      }
    }
  }
  test.change = joined(own, " ");
  if (!others.empty()) {
    test.change +=
        fmt::format("{}{} for the others", own.empty() ? "" : ", and ", joined(others, " "));
  }
  if (cure.without) {
    test.change = scenario.tenants[*cure.without].name + " taken away";
    scenario.tenants.erase(scenario.tenants.begin() + static_cast<std::ptrdiff_t>(*cure.without));
  }
  require(!test.change.empty(), "the change that would test it is in force already");
  test.expected_ratio = cure.expected_ratio;
  test.expects_no_change = cure.expects_no_change;
  return test;
}

/// The point that runs this scenario for an experiment. One point's experiments share equal arms.
std::size_t arm_for(launcher::journal& journal, std::size_t index, model::scenario scenario) {
  const std::vector<point>& points = journal.contents().points;
  const std::string identity = workloads::identity_of(scenario);
  for (const experiment& earlier : points[index].experiments) {
    for (const std::size_t arm : {earlier.control, earlier.treated}) {
      if (workloads::identity_of(points[arm].scenario) == identity) {
        return arm;
      }
    }
  }
  const int repeats = std::max(scenario.common.repeats, fewest_repeats);
  return journal.add_point(
      {.role = point_role::experiment, .scenario = std::move(scenario), .repeats = repeats});
}

/// Records an experiment with the first remedy that this machine can run, or else perhaps why there
/// is none. `measured` is the point at `index` as it was before.
void plan_experiment(const run_context& context, std::size_t index, const point& measured,
                     const experiment& test, const std::vector<workloads::remedy>& remedies,
                     bool owes_a_reason) {
  const auto is_about_it = [&](const auto& record) {
    return record.kind == test.kind && record.tenant == test.tenant;
  };
  if (std::ranges::any_of(measured.experiments, is_about_it) ||
      std::ranges::any_of(measured.untested, is_about_it)) {
    return;
  }
  std::optional<std::string> refusal;
  for (const workloads::remedy& cure : remedies) {
    model::scenario treated = workloads::as_run(measured);
    experiment planned;
    try {
      planned = apply_remedy(treated, test, cure);
      context.launcher.planner().admit(treated);
    } catch (const input_error& error) {
      refusal = refusal.value_or(error.what());
      continue;
    }
    planned.control = arm_for(context.journal, index, workloads::as_run(measured));
    planned.treated = arm_for(context.journal, index, std::move(treated));
    context.journal.add(experiment_record(index, planned));
    return;
  }
  if (owes_a_reason) {
    const std::string reason =
        refusal.value_or("no setting of cotenant's would put it to the test");
    context.journal.add(
        untested_record(index, {.kind = test.kind, .tenant = test.tenant, .reason = reason}));
  }
}

/// Adding points invalidates the report's pointers, so only its findings and blames are read.
void plan_experiments(const run_context& context, const analysis::report& report,
                      std::size_t index) {
  const point measured = context.results().points[index];
  for (const analysis::finding& suspect : report.findings[index]) {
    // Lesser causes are tested if possible. Only for the main cause is a missing test explained.
    const bool is_main =
        &suspect == analysis::main_finding(report.findings[index], suspect.tenant) &&
        suspect.kind != analysis::finding_kind::rate_limited;
    plan_experiment(context, index, measured,
                    {.kind = std::string{name_of(suspect.kind)}, .tenant = suspect.tenant},
                    suspect.remedies, is_main);
  }
  // A neighbour is taken away only if there are several. With one, the baseline is that test.
  if (measured.scenario.tenants.size() <= 2) {
    return;
  }
  for (std::size_t tenant = 0; tenant < report.blames[index].size(); ++tenant) {
    if (const auto neighbour = report.blames[index][tenant].worst_neighbour()) {
      plan_experiment(context, index, measured,
                      {.kind = std::string{analysis::removal_experiment}, .tenant = tenant},
                      {{.without = neighbour}}, false);
    }
  }
}

}  // namespace

void explain_points(const run_context& context) {
  const analysis::report report = analysis::analyse(context.results());
  std::set<std::size_t> arms;
  for (const std::size_t index : report.design.points) {
    plan_experiments(context, report, index);
    for (const experiment& test : context.results().points[index].experiments) {
      arms.insert({test.control, test.treated});
    }
  }
  measure_points(context, {arms.begin(), arms.end()});
}

}  // namespace cotenant::launcher
