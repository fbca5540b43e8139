#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "launcher/planning/placement.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {
namespace {

void check_mps_share(const model::settings& settings, double percent) {
  const std::string limit =
      fmt::format("{} gives this job {}% of the GPU", mps_percent_variable, percent);
  require(settings.under_mps(),
          fmt::format("sharing: {}, and only MPS clients keep to that; allowed: mps-existing or "
                      "mps. If no site set the variable, unset it",
                      limit));
  require(settings.mps_percent == 100 || settings.mps_percent <= percent,
          fmt::format("mps-percent: {}; allowed: up to {}", limit, std::floor(percent)));
  require(!settings.masked(), fmt::format("{}: {}, which a mask would widen; allowed: mps-percent",
                                          settings.cu_masks.empty() ? "cus" : "cu-mask", limit));
}

void check_cu_mask(const model::settings& settings, const device_info& device,
                   const unit_set& allowed) {
  require(!variables_of(settings.env).contains(hip_mask_variable),
          fmt::format("env: this job has a {} already, which it would replace; use cus or cu-mask",
                      hip_mask_variable));
  for (const unit_set& mask : settings.cu_masks) {
    require(
        std::ranges::includes(allowed, mask),
        fmt::format(
            "cu-mask: {} is not within the units that {} gives this job on {}; allowed: some of {}",
            unit_set_text(mask), hip_mask_variable, device.label(), unit_set_text(allowed)));
  }
}

}  // namespace

void check_site_limits(const model::settings& settings, const device_info& device,
                       const environment& inherited) {
  if (const auto percent =
          device.backend == backend_kind::cuda ? site_mps_percent(inherited) : std::nullopt) {
    check_mps_share(settings, *percent);
  }
  if (const unit_set allowed = site_units(device, inherited); !allowed.empty()) {
    check_cu_mask(settings, device, allowed);
  }
}

}  // namespace cotenant::launcher
