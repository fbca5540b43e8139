#include "model/scenario/site_limits.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "model/settings/codecs.hpp"

namespace cotenant::inline model {

std::optional<double> site_mps_percent(const environment& inherited) {
  const auto found = inherited.find(mps_percent_variable);
  if (found == inherited.end() || trimmed(found->second).empty()) {
    return std::nullopt;
  }
  const double percent =
      codec::parse_as(mps_percent_variable, codec::real_number{0.01, 100}, found->second);
  return percent < 100 ? std::optional{percent} : std::nullopt;
}

double mps_percent_in_force(const tenant_settings& settings, const environment& inherited) {
  return std::min<double>(settings.mps_percent, site_mps_percent(inherited).value_or(100));
}

unit_set site_units(const device_info& device, const environment& inherited) {
  const auto found = inherited.find(hip_mask_variable);
  if (device.backend != backend_kind::hip || device.is_nvidia() || found == inherited.end() ||
      trimmed(found->second).empty()) {
    return {};
  }
  const auto refusal = [&](std::string_view cause) {
    return input_error(
        fmt::format("{} is {}, which {}", hip_mask_variable, in_quotes(found->second), cause));
  };
  unit_set cus;
  try {
    const int number = codec::integer{0, max_units}.parse(visibility_of(device, inherited).second);
    // As in "0,2-3:0-15;1:0xff".
    for (const std::string& entry : split(found->second, ';')) {
      const auto sides = split(entry, ':');
      require(entry.empty() || sides.size() == 2, "");
      if (!entry.empty() && parse_unit_set(sides[0]).contains(number)) {
        cus = parse_unit_set(sides[1]);
      }
    }
  } catch (const input_error&) {
    throw refusal(
        "cannot be matched to the devices; allowed: DEVICES:CUS;..., with devices that are visible "
        "by number");
  }
  const int per_unit = cus_per_unit(device, inherited);
  unit_set units;
  for (int unit = 0; unit < device.units; ++unit) {
    if (std::ranges::includes(cus, unit_range(unit * per_unit, per_unit))) {
      units.insert(unit);
    }
  }
  if (units.empty() && !cus.empty()) {
    throw refusal("leaves " + device.label() + " no compute unit");
  }
  return std::ssize(units) < device.units ? units : unit_set{};
}

}  // namespace cotenant::inline model
