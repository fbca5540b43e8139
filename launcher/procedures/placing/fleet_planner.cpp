#include "launcher/procedures/placing/fleet_planner.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/search/placement/figures.hpp"
#include "analysis/verdicts/verdicts.hpp"
#include "launcher/planning/expansion.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

analysis::card_kind kind_for_search(const fleet_card& card, sharing_abilities can) {
  can.mps &= card.device.backend == backend_kind::cuda;
  can.masks &= can.mps;
  return {card.kind, card.device.usable_bytes(), card.device.units, can};
}

double bytes_of(const analysis::fleet& asked, std::size_t service, std::size_t kind) {
  return asked.services[service].forms[kind].value_or(analysis::service_form{}).bytes;
}

/// The part of a service's rate in the file that one share has to carry.
double part_of_rate(const analysis::fleet& asked, analysis::service_share own, double headroom) {
  return (1 + headroom) / asked.services[own.service].needed_of(own.of);
}

}  // namespace

fleet_planner::fleet_planner(fleet_file file, export_target target, worker_launcher& launcher,
                             bool measures)
    : file_(std::move(file)),
      target_(target),
      launcher_(&launcher),
      assumed_devices_(launcher.devices()),
      predicting_(assumed_devices_),
      cards_(cards_of(file_, predicting_.inputs())),
      alone_{.runs = {{.title = file_.title, .description = file_.description}}} {
  sharing_abilities can = abilities_of(target);
  require(can.mps || file_.sharing != sharing_mode::mps,
          fmt::format("sharing: {} cannot express MPS", name_of(target)));
  can.mps &= file_.sharing != sharing_mode::processes;
  asked_.kinds =
      analysis::mapped(cards_, [&](const fleet_card& each) { return kind_for_search(each, can); });
  find_devices(measures);
  for (std::size_t tenant = 0; tenant < file_.tenants.size(); ++tenant) {
    try {
      add_service(tenant);
    } catch (const input_error& cause) {
      throw input_error(
          fmt::format("tenant {}: {}", in_quotes(file_.tenants[tenant].name), cause.what()));
    }
  }
}

/// Each kind gets a device number: that of a card at hand, or else one after those.
void fleet_planner::find_devices(bool measures) {
  std::map<backend_kind, int> next;
  for (std::size_t kind = 0; measures && kind < cards_.size(); ++kind) {
    device_info& card = cards_[kind].device;
    const auto& here = launcher_->devices().status_of(card.backend).devices;
    if (const auto found =
            std::ranges::find_if(here, std::bind_front(&device_info::is_same_card, card));
        found != here.end()) {
      card = *found;
      at_hand_.insert(kind);
      next[card.backend] = std::max(next[card.backend], card.index + 1);
    }
  }
  require(!measures || !at_hand_.empty(),
          fmt::format("verify: this machine has no {} with {} units, on which the profiles were "
                      "taken; `launcher devices` lists what it has",
                      printable(cards_.front().device.name), cards_.front().device.units));
  machine_info& machine = alone_.runs.front().machine;
  machine = measures ? describe_host() : cards_.front().machine;
  machine.devices.clear();
  for (std::size_t kind = 0; kind < cards_.size(); ++kind) {
    device_info& card = cards_[kind].device;
    if (!can_measure(kind)) {
      card.index = next[card.backend]++;
      card.uuid = card.pci_address = std::nullopt;
    }
    machine.devices.push_back(card);
  }
  std::ranges::sort(machine.devices, {}, &device_info::index);
  predicting_.assume({.devices = machine.devices});
}

void fleet_planner::add_service(std::size_t tenant) {
  const fleet_tenant& given = file_.tenants[tenant];
  const model::settings own = given.choices.first_values();
  analysis::service& added = asked_.services.emplace_back(
      analysis::service{.name = given.name,
                        .spread = given.spread,
                        .alone = given.alone,
                        .needs_mps = own.memory_limit || file_.sharing == sharing_mode::mps,
                        .has_trace = own.replay.has_value(),
                        .apart_from = given.apart_from});
  added.forms.resize(cards_.size());
  for (std::size_t kind = 0; kind < cards_.size(); ++kind) {
    const auto path = cards_[kind].profiles.find(tenant);
    if (path == cards_[kind].profiles.end()) {
      continue;
    }
    const analysis::profile& program = profile_at(path->second, predicting_.inputs());
    added.forms[kind] = {.program = std::hash<std::string>{}(path->second),
                         .bytes = static_cast<double>(own.memory_limit.value_or(
                             program.worker.device_memory_bytes.value_or(0)))};
    const analysis::gpu_plan plan{
        .kind = kind, .under_mps = added.needs_mps, .seats = {{{tenant, added.fewest_shares()}}}};
    const model::scenario scenario =
        alone_.points.emplace_back(point{.scenario = to_predict(plan)}).scenario;
    analysis::check_searchable_targets(scenario.tenants.front().settings);
    if (const auto rate = scenario.tenants.front().settings.fixed_rate()) {
      added.rate = own.rate.rule == rate_rule::fixed ? own.rate.qps : *rate / (1 + file_.headroom);
    }
    if (can_measure(kind)) {
      const auto refusal = to_measure({kind, asked_.kinds[kind].can.mps, plan.seats}).refusal;
      require(!refusal, refusal.value_or(""));
    }
  }
}

fleet_placement fleet_planner::empty_placement() const {
  return {.kinds = analysis::mapped(cards_, &fleet_card::kind),
          .headroom = file_.headroom,
          .target = target_};
}

analysis::gpu_plan fleet_planner::plan_of(const results& file, const point& stored) const {
  const device_info* const card = file.machine_of(stored).device_of(stored.scenario.settings_of(0));
  const auto kind = std::ranges::find_if(cards_, [&](const fleet_card& each) {
    return card != nullptr && each.device.is_same_card(*card);
  });
  analysis::gpu_plan plan{static_cast<std::size_t>(kind - cards_.begin()),
                          stored.scenario.common.under_mps()};
  for (const auto& [name, settings] : stored.scenario.tenants) {
    const auto own = std::ranges::find(asked_.services, name, &analysis::service::name);
    if (own == asked_.services.end()) {
      continue;
    }
    const double rate = settings.fixed_rate().value_or(0);
    const double needed = rate > 0 ? own->rate.value_or(0) * (1 + file_.headroom) / rate : 1;
    const int shares =
        static_cast<int>(std::lround(std::clamp(needed, 1.0, 1e6))) + own->fewest_shares() - 1;
    plan.seats.push_back({{static_cast<std::size_t>(own - asked_.services.begin()), shares},
                          settings.procs,
                          settings.mps_priority == mps_level::low,
                          settings.mps_percent,
                          static_cast<int>(settings.cus.amount)});
  }
  std::ranges::sort(plan.seats);
  return plan;
}

choice_list fleet_planner::choices_of(const analysis::gpu_plan& plan, const analysis::seat& own,
                                      double growth) const {
  choice_list choices = file_.tenants[own.service].choices;
  const model::settings given = choices.first_values();
  const auto set = [&](std::string_view name, const auto& value) {
    choices.set(fixed_choice(name, fmt::format("{}", value)));
  };
  const auto scaled = [&](double whole) {
    return fmt::format("{:.9g}", whole * growth * part_of_rate(asked_, own, file_.headroom));
  };
  set("profile", cards_[plan.kind].profiles.at(own.service));
  set("devices", cards_[plan.kind].device.index);
  set("procs", own.procs);
  if (given.rate.rule == rate_rule::fixed) {
    set("rate", scaled(given.rate.qps));
  } else if (given.replay) {
    set("replay-speed", scaled(given.replay_speed));
  }
  if (own.sms > 0) {
    set("cus", own.sms);
  }
  if (!plan.under_mps) {
    return choices;
  }
  set("mps-priority", own.low_priority ? "low" : "normal");
  set("mps-percent", own.percent);
  const double bytes = bytes_of(asked_, own.service, plan.kind);
  if (bytes > 0 && choices.find("memory-limit") == nullptr &&
      analysis::sum_of(plan.seats, &analysis::seat::procs) > 1) {
    // The replicas divide the memory in proportion to their peaks, so a leak harms only its own.
    const double all = analysis::sum_of(plan.seats, [&](const analysis::seat& each) {
      return each.procs * bytes_of(asked_, each.service, plan.kind);
    });
    const double part = bytes * std::max(asked_.kinds[plan.kind].bytes / all, 1.0);
    const double whole_gibibytes = std::floor(part / 0x1p30) * 0x1p30;
    set("memory-limit",
        fmt::format("{:.0f}MiB",
                    std::ceil((whole_gibibytes >= 2 * bytes ? whole_gibibytes : part) / 0x1p20)));
  }
  return choices;
}

study fleet_planner::study_of(const analysis::gpu_plan& plan, double growth,
                              figure_source source) const {
  study made{.choices = file_.measuring};
  double slowest_replay = HUGE_VAL;
  for (const analysis::seat& each : plan.seats) {
    const fleet_tenant& tenant = file_.tenants[each.service];
    made.tenants.push_back(tenant.name);
    made.choices.set_for(tenant.name, choices_of(plan, each, growth));
    if (tenant.choices.first_values().replay) {
      slowest_replay =
          std::min(slowest_replay, growth * part_of_rate(asked_, each, file_.headroom));
    }
  }
  made.choices.set(fixed_choice("sharing", plan.under_mps ? "mps" : "processes"));
  made.choices.set(fixed_choice("source", std::string{name_of(source)}));
  if (std::isfinite(slowest_replay) && made.choices.find("duration") != nullptr) {
    // A share plays its trace more slowly, and must still get through the part that was chosen.
    const double seconds = to_seconds(file_.measuring.first_values().duration) / slowest_replay;
    made.choices.set(fixed_choice("duration", fmt::format("{:.3f}s", seconds)));
  } else if (source == figure_source::predicted) {
    made.choices.erase("duration");
  }
  if (source == figure_source::predicted) {
    made.choices.erase("warmup");
  } else if (made.choices.find("observe") == nullptr) {
    made.choices.set(fixed_choice("observe", "off"));
  }
  return made;
}

point fleet_planner::to_measure(const analysis::gpu_plan& plan) {
  point made = expand(study_of(plan, 1, figure_source::measured), &launcher_->planner().inputs())
                   .points.front();
  try {
    launcher_->planner().admit(made.scenario);
  } catch (const input_error& cause) {
    made.refusal = cause.what();
  }
  return made;
}

model::scenario fleet_planner::to_predict(const analysis::gpu_plan& plan, double growth) {
  const study wanted = study_of(plan, growth, figure_source::predicted);
  const std::scoped_lock lock{guard_};
  model::scenario scenario = expand(wanted, &predicting_.inputs()).points.front().scenario;
  predicting_.admit(scenario);
  return scenario;
}

analysis::prediction fleet_planner::predict(const model::scenario& scenario, double effort) {
  const auto keep_going = [&] { launcher_->pause({}); };
  keep_going();
  return predicting_.predict(scenario, {.effort = effort, .keep_going = keep_going});
}

analysis::gpu_figures fleet_planner::evaluate(const analysis::gpu_plan& plan, double growth) {
  constexpr double event_s = 1e-7;
  constexpr double glance = 0.15;
  point tried{.repeats = 1};
  try {
    tried.scenario = to_predict(plan, growth);
  } catch (const input_error&) {
    return {};
  }
  double effort_s = 0.003;
  const auto simulate = [&](double effort) {
    const analysis::prediction made = predict(tried.scenario, effort);
    tried.trials = {made.trial};
    analysis::gpu_figures figures = figures_of(plan, tried);
    figures.effort_s = effort_s += event_s * static_cast<double>(made.events);
    return figures;
  };
  if (growth != 1) {
    return simulate(0.5);  // the rate at which a service breaks is given to two digits only
  }
  if (plan.seats.size() > 1 && tried.scenario.common.duration.grows) {
    if (auto missed = analysis::as_clear_miss(simulate(glance))) {
      return *missed;
    }
  }
  return simulate(1);
}

analysis::gpu_figures fleet_planner::figures_of(const analysis::gpu_plan& plan, const point& run) {
  const auto profiles = analysis::mapped(plan.seats, [&](const analysis::seat& each) {
    return &profile_at(cards_[plan.kind].profiles.at(each.service), predicting_.inputs());
  });
  return analysis::gpu_figures_of(analysis::summarise(run, alone_.runs.front().machine), profiles);
}

}  // namespace cotenant::launcher
