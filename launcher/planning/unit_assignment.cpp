#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "launcher/planning/placement.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

void check_maskable(const model::settings& settings, const device_info& device) {
  auto obstacle = workloads::workload_of(settings).obstacle_to_masks(settings, device);
  if (!device.mask_granularity) {
    obstacle = {
        "has no CU masks (they need CUDA 12.5 or later, or an AMD GPU; on RDNA, ROCm 5.7 or later)",
        "cus all"};
  }
  if (obstacle) {
    throw input_error(fmt::format("{}: {} {}; allowed: {}",
                                  settings.cu_masks.empty() ? "cus" : "cu-mask", device.label(),
                                  obstacle->cause, obstacle->allowed));
  }
}

/// The nearest mask that the device can honour. It has only whole multiples of the granularity, of
/// units that exist, and a unit on each die.
unit_set nearest_mask(const unit_set& asked, const device_info& device) {
  const int step = device.mask_granularity.value_or(1);
  unit_set nearest;
  for (const int unit : asked) {
    if (unit < device.maskable_units) {
      nearest.merge(unit_range(unit / step * step, step));
    }
  }
  if (nearest.empty()) {
    nearest = unit_range(device.maskable_units - step, step);
  }
  const int dies = device.mask_dies;
  const int first =
      std::max(std::min(*nearest.begin() / dies * dies, device.maskable_units - dies), 0);
  for (int unit = first; unit < std::min(first + dies, device.maskable_units); ++unit) {
    if (std::ranges::none_of(nearest, [&](int other) { return other % dies == unit % dies; })) {
      nearest.insert(unit);
    }
  }
  return nearest;
}

unit_set honoured_mask(const unit_set& asked, const device_info& device) {
  const unit_set nearest = nearest_mask(asked, device);
  if (nearest == asked) {
    return asked;
  }
  throw input_error(fmt::format(
      "cu-mask: {} cannot honour {}: its masks take units 0-{}{}{}; the nearest allowed is {}",
      device.label(), unit_set_text(asked), device.maskable_units - 1,
      device.mask_granularity > 1
          ? fmt::format(" in aligned groups of {}", device.mask_granularity.value_or(1))
          : "",
      device.mask_dies > 1
          ? fmt::format(" and need a unit on each of its {} dies", device.mask_dies)
          : "",
      unit_set_text(nearest)));
}

/// The units that masks are dealt from: those of the device, or those that the site leaves.
struct unit_pool {
  unit_set maskable;
  int units = 0;  ///< All units, including those that no mask can select.
};

/// The number of units that one worker asks for, and the number that it gets. `split` divides the
/// pool among `sharers`, and `rest` divides the `left` units.
std::pair<int, int> count_for(const unit_request& request, int sharers, int left,
                              const unit_pool& pool, const device_info& device) {
  const int step = std::max(device.mask_granularity.value_or(1), device.mask_dies);
  const auto maskable = static_cast<int>(pool.maskable.size());
  int asked = static_cast<int>(request.amount);
  int usable = asked + step - 1;
  if (request.rule == unit_rule::percent) {
    usable = asked = static_cast<int>(std::floor((pool.units * request.amount / 100) + 1e-9));
  } else if (request.rule == unit_rule::rest) {
    usable = asked = left / sharers;
  } else if (request.rule == unit_rule::split) {
    asked = pool.units / sharers;
    usable = maskable / sharers;
  }
  // The shader engine with the fewest units sets the pace, so each gets the same number.
  if (request.rule != unit_rule::count && usable >= device.shader_engines && usable < maskable) {
    usable -= usable % device.shader_engines;
  }
  const int granted = std::min(usable, maskable) / step * step;
  if (asked > pool.units || granted == 0) {
    throw input_error(
        fmt::format("cus: {} gives a worker {} units, and {} has {}{}; allowed: {} to {} each",
                    codec::unit_count::text(request), asked, device.label(), pool.units,
                    pool.units < device.units ? fmt::format(" within {}", hip_mask_variable) : "",
                    step, pool.units));
  }
  return {asked, granted};
}

/// The lowest `count` free units. When too few are left, dealing starts again from the first.
unit_set take_units(unit_set& free, int count, const unit_pool& pool, const device_info& device) {
  if (std::cmp_less(free.size(), count)) {
    free = pool.maskable;
  }
  const auto end = std::next(free.begin(), count);
  unit_set taken{free.begin(), end};
  free.erase(free.begin(), end);
  if (pool.units < device.units && nearest_mask(taken, device) != taken) {
    throw input_error(fmt::format(
        "cus: within {}, {} units of {} would leave one of its dies without any; use cu-mask",
        hip_mask_variable, count, device.label()));
  }
  return taken;
}

void mark_sharing(std::span<placement* const> workers, const device_info& device) {
  std::vector<int> users(static_cast<std::size_t>(device.units));
  const unit_set everything = unit_range(0, device.units);
  const auto units_of = [&](const placement* worker) -> const unit_set& {
    return worker->units.empty() ? everything : worker->units;
  };
  for (const placement* worker : workers) {
    for (const int unit : units_of(worker)) {
      ++users.at(static_cast<std::size_t>(unit));
    }
  }
  for (placement* worker : workers) {
    worker->units_shared = std::ranges::any_of(
        units_of(worker), [&](int unit) { return users[static_cast<std::size_t>(unit)] > 1; });
  }
}

}  // namespace

void assign_units(const model::scenario& scenario, std::span<placement* const> workers,
                  const device_info& device, const environment& inherited) {
  const auto values_of = [&](const placement* worker) -> const tenant_settings& {
    return scenario.tenants.at(static_cast<std::size_t>(worker->tenant)).settings;
  };
  const unit_set allowed = site_units(device, inherited);
  const unit_pool pool = allowed.empty()
                             ? unit_pool{unit_range(0, device.maskable_units), device.units}
                             : unit_pool{allowed, static_cast<int>(allowed.size())};
  const bool on_cuda = device.backend == backend_kind::cuda;
  const auto part_of_pool = [&](double percent) {
    return on_cuda ? static_cast<int>(pool.units * percent / 100) : pool.units;
  };
  const int site_limit = part_of_pool(on_cuda ? site_mps_percent(inherited).value_or(100) : 100);

  unit_set free = pool.maskable;
  for (placement* worker : workers) {
    const tenant_settings& settings = values_of(worker);
    worker->units_asked = std::min(part_of_pool(settings.mps_percent), site_limit);
    worker->site_units = site_limit < device.units ? std::optional{site_limit} : std::nullopt;
    if (settings.masked()) {
      check_maskable({scenario.common, settings}, device);
    }
    if (settings.cu_masks.empty()) {
      continue;
    }
    worker->units = honoured_mask(
        settings.cu_masks[static_cast<std::size_t>(worker->rank) % settings.cu_masks.size()],
        device);
    worker->units_asked = static_cast<int>(worker->units.size());
  }
  const auto rule_of = [&](const placement* worker) { return values_of(worker).cus.rule; };
  for (const bool the_rest : {false, true}) {
    // Units that workers hold are not free: those of masks, and those that a restart has put back.
    for (const placement* worker : workers) {
      std::ranges::for_each(worker->units, [&](int unit) { free.erase(unit); });
    }
    const auto left = static_cast<int>(free.size());
    const auto sharers = static_cast<int>(
        the_rest ? std::ranges::count(workers, unit_rule::rest, rule_of) : std::ssize(workers));
    for (placement* worker : workers) {
      if (rule_of(worker) == unit_rule::all || (rule_of(worker) == unit_rule::rest) != the_rest) {
        continue;
      }
      const auto [asked, granted] = count_for(values_of(worker).cus, sharers, left, pool, device);
      worker->units_asked = asked;
      worker->units = take_units(free, granted, pool, device);
    }
  }
  mark_sharing(workers, device);
}

}  // namespace cotenant::launcher
