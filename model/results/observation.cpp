#include "model/results/observation.hpp"

#include <algorithm>
#include <array>

#include "model/support/json.hpp"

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

COTENANT_JSON_FIELDS(observed_stream, id, priority, queues)
COTENANT_JSON_FIELDS(observed_kernel, name, per_s, share)
COTENANT_JSON_FIELDS(observed_delay, tenant, kind, time)
COTENANT_JSON_FIELDS(copied_bytes, pinned_up, pinned_down, pageable_up, pageable_down,
                     within_device)
COTENANT_JSON_FIELDS(tenant_observation, problem, used_cuda, qps, kernels, launches, waits, turns,
                     unmasked_kernels, copied, busy, uploading, downloading, active, pending,
                     awaited, any_busy, width, streams, unlisted_streams, top_kernels, delays)

}  // namespace cotenant::inline model
