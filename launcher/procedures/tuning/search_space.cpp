#include "launcher/procedures/tuning/search_space.hpp"

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

search_space::search_space(const model::settings& start, const choice_list& given)
    : rules_(workloads::workload_of(start).tuning()),
      limits_{.start = start, .knobs = rules_->knobs()} {
  for (const setting_choice& choice : given) {
    const auto knob = std::ranges::find(limits_.knobs, choice.label(), &workloads::knob::name);
    if (knob == limits_.knobs.end()) {
      require(choice.values.size() == 1,
              fmt::format(
                  "{}: tune does not search it, so give it one value; several are allowed for {}",
                  printable(choice.label()), joined(searched(), ", ")));
      continue;
    }
    *knob = {.name = knob->name, .given = true};
    for (const setting_text& value : choice.values) {
      model::settings spelt = start;
      choice.spec->set(spelt, value);
      knob->values.push_back(choice.spec->display(spelt));
    }
    rules_->check_given(*knob);
  }
  require(!searched().empty(),
          "tune: every setting that it could search is given, so there is nothing to tune");
}

std::vector<std::string> search_space::searched() const {
  return analysis::filtered(analysis::mapped(limits_.knobs, &workloads::knob::name),
                            [&](const std::string& name) { return limits_.is_searched(name); });
}

void search_space::add(std::vector<model::scenario>& to, model::settings from,
                       const setting_changes& wanted) const {
  limits_.assign(from, wanted);
  rules_->normalise(from, limits_);
  if (rules_->worth_trying(from, limits_)) {
    to.push_back(single_tenant(from));
  }
}

analysis::landscape search_space::landscape() const {
  analysis::landscape made{.start = single_tenant(start()),
                           .neighbours = [this](const model::scenario& from) {
                             return neighbours(from.settings_of(0));
                           }};
  for (const setting_changes& each : rules_->initial_candidates(limits_)) {
    add(made.likely_winners, start(), each);
  }
  return made;
}

std::vector<model::scenario> search_space::neighbours(const model::settings& from) const {
  std::vector<model::scenario> all;
  for (const workloads::knob& each : limits_.knobs) {
    const std::string current = workloads::setting_named(each.name).display(from);
    std::vector<std::string> values;
    if (each.doubles_up_to != 0 && current.find_first_not_of("0123456789") == std::string::npos) {
      for (const std::int64_t number : {parse_count(current) * 2, parse_count(current) / 2}) {
        if (number >= 1 && number <= each.doubles_up_to) {
          values.push_back(std::to_string(number));
        }
      }
    }
    analysis::append(values, each.values);
    for (const std::string& value : values) {
      if (value != current) {
        add(all, from, rules_->step_to(from, each.name, value));
      }
    }
  }
  return all;
}

}  // namespace cotenant::launcher
