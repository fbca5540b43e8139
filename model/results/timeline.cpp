#include "model/results/timeline.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

// An activity is an array, because a timeline has thousands of them.
void to_json(json& object, const activity& value) {
  object = {value.worker, value.stream, as_json(value.engine), value.start_ns, value.end_ns};
  if (value.queue >= 0) {
    const json observed = {as_json(value.variant), value.queue, value.name, value.issued_ns,
                           value.size};
    object.insert(object.end(), observed.begin(), observed.end());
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
  require(value.start_ns >= 0 && value.end_ns >= value.start_ns,
          "an operation in a timeline ends before it starts");
}

COTENANT_JSON_FIELDS(timeline, exact, length_ns, activities, names)

}  // namespace cotenant::inline model
