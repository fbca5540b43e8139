#include "launcher/commands/common/planning.hpp"

#include <ctime>
#include <random>
#include <set>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "launcher/cluster/division.hpp"
#include "launcher/planning/expansion.hpp"
#include "launcher/planning/study_file.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

/// A study scales itself to one back end: the first, if several are given.
void scale_to_backend(study& plan, const choice_list& given, inventory& devices) {
  if (plan.per_backend.empty()) {
    return;
  }
  settings values = default_settings();
  for (const choice_list* list : {&std::as_const(plan.choices), &given}) {
    if (const setting_choice* backend = list->find("backend")) {
      backend->spec->set(values, backend->values.front());
    }
  }
  plan.choices.set_all(plan.per_backend[devices.resolve(values.backend)]);
}

study study_of(const options& given, inventory& devices) {
  study plan;
  if (given.command == command_kind::study) {
    plan = parse_study(study_text(given.files.front()), given.files.front());
  }
  scale_to_backend(plan, given.choices, devices);
  override_choices(plan, given.choices);
  if (plan.tenants.empty()) {
    plan.tenants = given.tenants;
  }
  for (const auto& name : given.tenants) {
    if (std::ranges::count(plan.tenants, name) == 0) {
      throw input_error(fmt::format("tenant: the study has none named {}; allowed: {}",
                                    in_quotes(name), joined(plan.tenants, ", ")));
    }
  }
  if (!given.by.empty()) {
    plan.by = given.by;
  }
  if (given.metric) {
    plan.metric = given.metric;
  }
  plan.margin = given.margin.value_or(plan.margin);
  if (given.command == command_kind::compare) {
    set_up_comparison(plan);
  }
  return plan;
}

/// Each tenant of a shared point also runs alone, once for all the points that it is the same in.
void add_alone_points(results& planned) {
  std::set<std::string> seen;
  std::vector<point> added;
  for (const point& each : planned.points) {
    for (std::size_t tenant = 0;
         !each.refusal && each.whole.tenants.size() > 1 && tenant < each.whole.tenants.size();
         ++tenant) {
      scenario alone = alone_of(each.whole, tenant);
      if (seen.insert(identity_of(alone)).second) {
        added.push_back(
            {.role = point_role::alone, .whole = std::move(alone), .repeats = each.repeats});
      }
    }
  }
  std::ranges::move(added, std::back_inserter(planned.points));
}

void note_devices(machine_info& machine, const scenario& whole, inventory& devices) {
  for (const tenant& each : whole.tenants) {
    for (std::size_t rank = 0; rank < each.values.devices.size(); ++rank) {
      if (machine.device_of(each.values, rank) == nullptr) {
        machine.devices.push_back(devices.device(each.values.backend, each.values.devices[rank]));
      }
    }
  }
}

void stamp_header(run_header& header, const options& given) {
  std::random_device entropy;
  header.id = fmt::format("{:08x}{:08x}", entropy(), entropy());
  header.version = version_text();
  header.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  header.command = given.words;
  header.machine = describe_host();
}

}  // namespace

results plan_command(rig& machine, const options& given) {
  results planned = expand(study_of(given, machine.devices()));
  if (given.tolerated_loss && planned.comparisons.empty()) {
    throw input_error(
        "fail-if-slower: this study compares nothing; give it cases, or add --by SETTING");
  }
  if (!given.by.empty() && planned.comparisons.empty()) {
    throw input_error(
        fmt::format("by: {} is not an axis here; give it two or more values", printable(given.by)));
  }
  run_header& header = planned.runs.front();
  stamp_header(header, given);
  const std::string plan_fingerprint = fingerprint_of(planned);
  const bool by_backend = std::ranges::count(header.axes, "backend") != 0;
  for (point& each : planned.points) {
    try {
      if (by_backend && each.whole.common().backend == backend_kind::automatic &&
          machine.devices().resolve(backend_kind::automatic) == backend_kind::host) {
        throw input_error("backend: as an arm, auto stands for the GPU, and this machine has none");
      }
      machine.admit(each.whole);
      note_devices(header.machine, each.whole, machine.devices());
    } catch (const input_error& error) {
      each.refusal = error.what();
    }
  }
  if (header.machine.devices.empty()) {
    throw input_error(planned.points.front().refusal.value_or(""));
  }
  // A point refused before any device was asked for must not seem to differ in its back end.
  for (point& each : planned.points) {
    for (tenant& one : each.whole.tenants) {
      if (one.values.backend == backend_kind::automatic && !by_backend) {
        one.values.backend = header.machine.devices.front().backend;
      }
    }
  }
  if (given.part) {
    header.part = given.part->part;
    header.part->plan = plan_fingerprint;
    keep_part(planned, *header.part);
  }
  add_alone_points(planned);
  return planned;
}

}  // namespace cotenant
