#include "model/results/timeline.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

void to_json(json& array, const activity& value) {
  array = {value.worker, value.stream, as_json(value.engine), value.start_ns, value.end_ns};
  if (value.queue >= 0) {
    const json observed = {as_json(value.variant), value.queue, value.name, value.issued_ns,
                           value.size};
    array.insert(array.end(), observed.begin(), observed.end());
  }
}

void from_json(const json& array, activity& value) {
  array.at(0).get_to(value.worker);
  array.at(1).get_to(value.stream);
  read_json(array.at(2), value.engine);
  array.at(3).get_to(value.start_ns);
  array.at(4).get_to(value.end_ns);
  if (array.size() > 5) {
    read_json(array.at(5), value.variant);
    array.at(6).get_to(value.queue);
    array.at(7).get_to(value.name);
    array.at(8).get_to(value.issued_ns);
    array.at(9).get_to(value.size);
  }
  if (value.start_ns < 0 || value.end_ns < value.start_ns) {
    throw input_error("an operation in a timeline ends before it starts");
  }
}

COTENANT_JSON_FIELDS(timeline, exact, length_ns, activities, names)

}  // namespace cotenant::inline model
