#include "model/results/observation.hpp"

#include <algorithm>
#include <array>

namespace cotenant::inline model {

bool tenant_observation::plausible(std::size_t tenants) const {
  const auto is_amount = [](double value) { return value >= 0 && value < 1e15; };
  return std::ranges::all_of(std::array{qps, kernels, launches, waits, turns, unmasked_kernels,
                                        copied.pinned_up, copied.pinned_down, copied.pageable_up,
                                        copied.pageable_down, copied.within_device, busy, uploading,
                                        downloading, active, pending, awaited, any_busy, width},
                             is_amount) &&
         unlisted_streams >= 0 && std::ranges::all_of(delays, [&](const observed_delay& each) {
           return each.tenant < tenants && is_amount(each.time);
         });
}

}  // namespace cotenant::inline model
