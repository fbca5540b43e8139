#include "model/scenario/device_info.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"

namespace cotenant::inline model {

std::string device_info::label() const {
  return fmt::format("{}:{}", later_backend.empty() ? name_of(backend) : later_backend, index);
}

void check_plausible(const device_info& device) {
  const auto within = [](int count, int least) { return count >= least && count <= max_units; };
  require(within(device.units, 1) && within(device.maskable_units, 0) &&
              device.maskable_units <= device.units &&
              within(device.mask_granularity.value_or(1), 1) && within(device.mask_dies, 1) &&
              within(device.shader_engines, 1),
          "a device's counts of units are impossible");
}

namespace {

struct device_fields : device_info {};

COTENANT_JSON_FIELDS(device_fields, index, name, architecture, uuid, pci_address, driver, runtime,
                     memory_bytes, units, exclusive, mask_granularity, maskable_units, mask_dies,
                     masks_null_stream, masks_per_thread_stream, masks_with_stream_options,
                     max_hw_queues, integrated, shader_engines, sm_capacity)

}  // namespace

void to_json(json& object, const device_info& value) {
  object["backend"] = value.later_backend.empty() ? name_of(value.backend) : value.later_backend;
  to_json(object, device_fields{value});
}

void from_json(const json& object, device_info& value) {
  device_fields fields;
  from_json(object, fields);
  try {
    read_field(object, "backend", fields.backend);
  } catch (const unknown_name&) {
    fields.backend = backend_kind::automatic;
    object.at("backend").get_to(fields.later_backend);
  }
  value = static_cast<const device_info&>(fields);
}

COTENANT_JSON_FIELDS(backend_status, backend, devices, problem)

}  // namespace cotenant::inline model
