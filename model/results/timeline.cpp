#include "model/results/timeline.hpp"

#include <algorithm>

#include "model/support/json.hpp"

namespace cotenant::inline model {

void to_json(json& object, const block_resources& value) {
  object = {value.threads, value.registers, value.shared_bytes};
}

void from_json(const json& object, block_resources& value) {
  object.at(0).get_to(value.threads);
  object.at(1).get_to(value.registers);
  object.at(2).get_to(value.shared_bytes);
  require(std::min({value.threads, value.registers, value.shared_bytes}) >= 0,
          "a thread block's resources are impossible");
}

// An activity is an array, because a timeline has thousands of them.
void to_json(json& object, const activity& value) {
  object = {value.worker, value.stream, as_json(value.engine), value.start_ns, value.end_ns};
  if (value.queue >= 0) {
    const json observed = {as_json(value.variant), value.queue, value.name, value.issued_ns,
                           value.size};
    object.insert(object.end(), observed.begin(), observed.end());
  }
  if (value.queue >= 0 && value.block.threads > 0) {
    object.push_back(value.block);
    object.push_back(value.cluster);
  }
}

void from_json(const json& object, activity& value) {
  object.at(0).get_to(value.worker);
  object.at(1).get_to(value.stream);
  read_json(object.at(2), value.engine);
  object.at(3).get_to(value.start_ns);
  object.at(4).get_to(value.end_ns);
  if (object.size() > 5) {
    read_json(object.at(5), value.variant);
    object.at(6).get_to(value.queue);
    object.at(7).get_to(value.name);
    object.at(8).get_to(value.issued_ns);
    object.at(9).get_to(value.size);
  }
  if (object.size() > 10) {
    object.at(10).get_to(value.block);
  }
  if (object.size() > 11) {
    object.at(11).get_to(value.cluster);
  }
  require(value.cluster >= 1, "a cluster has no thread block");
  require(value.start_ns >= 0 && value.end_ns >= value.start_ns,
          "an operation in a timeline ends before it starts");
}

COTENANT_JSON_FIELDS(timeline, exact, length_ns, activities, names)

}  // namespace cotenant::inline model
