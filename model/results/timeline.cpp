#include "model/results/timeline.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

void to_json(json& array, const activity& value) {
  array = {value.worker, value.stream, as_json(value.engine), value.start_ns, value.end_ns};
}

void from_json(const json& array, activity& value) {
  array.at(0).get_to(value.worker);
  array.at(1).get_to(value.stream);
  read_json(array.at(2), value.engine);
  array.at(3).get_to(value.start_ns);
  array.at(4).get_to(value.end_ns);
  if (value.start_ns < 0 || value.end_ns < value.start_ns) {
    throw input_error("an operation in a timeline ends before it starts");
  }
}

COTENANT_JSON_FIELDS(timeline, exact, length_ns, activities)

}  // namespace cotenant::inline model
