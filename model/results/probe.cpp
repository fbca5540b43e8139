#include "model/results/probe.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

COTENANT_JSON_FIELDS(device_probe, device, hw_queues, h2d_gb_per_s, d2h_gb_per_s, duplex_gb_per_s,
                     pipeline_gb_per_s, pageable_h2d_gb_per_s, pageable_d2h_gb_per_s,
                     memory_gb_per_s, multiply_adds_per_s, dependent_step_ns, launch_us,
                     kernel_round_trip_us, query_round_trip_us, highest_priority, lowest_priority,
                     mask_granularity, side_by_side, timeslice_us, switch_us, kfd, mapped_gb_per_s,
                     unit_memory_gb_per_s, site_units)

}  // namespace cotenant::inline model
