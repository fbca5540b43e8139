#include "launcher/planning/fleet_cards.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {
namespace {

std::string card_name(const device_info& device) {
  return device.backend == backend_kind::host ? "host" : device.name;
}

/// By whole words, so that an A10 is not an A100.
bool is_of_kind(const device_info& device, const gpu_kind& kind) {
  const auto words = [](const std::string& name) { return '-' + canonical_name(name) + '-'; };
  return words(card_name(device)).find(words(kind.name)) != std::string::npos;
}

fleet_card& card_for(std::vector<fleet_card>& cards, const fleet_file& fleet,
                     const std::string& path, const device_info& device) {
  const auto fit = [&](const fleet_card& each) {
    const bool fits =
        fleet.kinds.empty() ? each.kind.name == card_name(device) : is_of_kind(device, each.kind);
    return fits ? each.kind.name.size() : 0;
  };
  if (const auto best = std::ranges::max_element(cards, {}, fit);
      best != cards.end() && fit(*best) > 0) {
    return *best;
  }
  require(fleet.kinds.empty(),
          fmt::format("profile: {} was taken on {}, and the fleet has only {}; take one there, or "
                      "add a [[gpu]] with that name",
                      printable(path), printable(card_name(device)),
                      printable(and_list(analysis::mapped(fleet.kinds, &gpu_kind::name)))));
  return cards.emplace_back(fleet_card{.kind = {.name = card_name(device)}});
}

void add_profile(fleet_card& card, std::size_t tenant, const std::string& path,
                 const analysis::profile& program) {
  if (card.profiles.empty()) {
    card.device = program.device();
    card.machine = program.machine;
  } else {
    require(program.device().is_same_card(card.device),
            fmt::format("profile: {} was taken on {} with {} units, and {} on {} with {}; the "
                        "profiles for {} must be from one kind of card",
                        printable(path), printable(program.device().name), program.device().units,
                        printable(card.profiles.begin()->second), printable(card.device.name),
                        card.device.units, printable(card.kind.name)));
  }
  require(card.profiles.emplace(tenant, path).second,
          fmt::format("profile: two are for {}; give one for each kind of GPU",
                      printable(card.kind.name)));
}

}  // namespace

const analysis::profile& profile_at(const std::string& path, tenant_inputs& inputs) {
  return inputs.profile_of({.profile = path});
}

std::vector<fleet_card> cards_of(const fleet_file& fleet, tenant_inputs& inputs) {
  auto cards = analysis::mapped(fleet.kinds, [](const gpu_kind& each) { return fleet_card{each}; });
  for (std::size_t tenant = 0; tenant < fleet.tenants.size(); ++tenant) {
    for (const std::string& path : fleet.tenants[tenant].profiles) {
      try {
        const analysis::profile& program = profile_at(path, inputs);
        add_profile(card_for(cards, fleet, path, program.device()), tenant, path, program);
      } catch (const input_error& cause) {
        throw input_error(
            fmt::format("tenant {}: {}", in_quotes(fleet.tenants[tenant].name), cause.what()));
      }
    }
  }
  for (const fleet_card& each : cards) {
    require(!each.profiles.empty(), fmt::format("gpu: no tenant has a profile that was taken on "
                                                "{}; take one there, or leave that kind out",
                                                in_quotes(each.kind.name)));
  }
  return cards;
}

}  // namespace cotenant::launcher
