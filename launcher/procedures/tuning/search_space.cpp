#include "launcher/procedures/tuning/search_space.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "model/scenario/work.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// A step, with the changes to other settings without which it is refused or does nothing.
setting_changes step_to(const model::settings& from, const std::string& name,
                        const std::string& value) {
  setting_changes step{{name, value}};
  const auto also = [&](const setting_changes& more) {
    step.insert(step.end(), more.begin(), more.end());
  };
  if (value == "ring" || value == "mapped") {
    also({{"memory", "mapped"}, {"slices", "1"}, {"order", "depth-first"}});
  } else if (name == "memory" && from.submit == submit_mode::ring) {
    also({{"submit", "streams"}});
  } else if (name == "streams" && parse_count(value) > from.slice_count()) {
    also({{"slices", value}});
  } else if (name == "slices" && from.streams >= from.slice_count()) {
    also({{"streams", value == "auto" || value == "streams" ? "4" : value}});
  }
  return step;
}

}  // namespace

search_space::search_space(model::settings start, const choice_list& given)
    : start_(std::move(start)) {
  if (start_.own_program()) {
    knobs_ = {{"procs", {}, 32},
              {"sharing", {"processes", "mps"}},
              {"mps-percent", {"100", "50", "25"}},
              {"hw-queues", {"runtime", "2", "8", "32"}}};
  } else {
    knobs_ = {{"inflight", {}, 64},
              {"sharing", {"threads", "mps", "processes"}},
              {"submit", {"streams", "graph", "ring"}},
              {"memory", {"pinned", "mapped"}},
              {"uploads", {"separate", "joined"}},
              {"slices", {"1", "auto"}, 64},
              {"order", {"depth-first", "breadth-first", "by-engine"}},
              {"streams", {}, 8},
              {"hw-queues", {"runtime", "8", "32"}}};
  }
  for (const setting_choice& choice : given) {
    const auto own = std::ranges::find(knobs_, choice.label(), &knob::name);
    if (own == knobs_.end()) {
      if (choice.values.size() > 1) {
        throw input_error(fmt::format(
            "{}: tune does not search it, so give it one value; several are allowed for {}",
            printable(choice.label()), joined(searched(), ", ")));
      }
      continue;
    }
    *own = {.name = own->name, .given = true};
    for (const setting_text& value : choice.values) {
      model::settings spelt = start_;
      choice.spec->set(spelt, value);
      own->values.push_back(choice.spec->display(spelt));
      if (own->values.back() == "resident" && choice.values.size() > 1) {
        throw input_error(
            "memory: resident moves no data, so tune cannot weigh it against others; give it "
            "alone");
      }
    }
  }
  if (searched().empty()) {
    throw input_error(
        "tune: every setting that it could search is given, so there is nothing to tune");
  }
}

std::vector<std::string> search_space::searched() const {
  std::vector<std::string> all;
  for (const knob& each : knobs_) {
    if (!each.given || each.values.size() > 1) {
      all.push_back(each.name);
    }
  }
  return all;
}

const search_space::knob* search_space::find(std::string_view name) const {
  const auto found = std::ranges::find(knobs_, name, &knob::name);
  return found == knobs_.end() ? nullptr : &*found;
}

bool search_space::is_free(std::string_view name) const {
  return find(name) != nullptr && !find(name)->given;
}

void search_space::assign(model::settings& settings, const setting_changes& wanted) const {
  for (const auto& [name, value] : wanted) {
    if (const knob* own = find(name);
        own != nullptr && (!own->given || std::ranges::count(own->values, value) != 0)) {
      setting_named(name).set(settings, {value});
    }
  }
}

/// So that one way of running is not measured under several names.
void search_space::drop_what_has_no_effect(model::settings& settings) const {
  const auto settle = [&](const std::string& name, const std::string& value) {
    if (is_free(name)) {
      assign(settings, {{name, value}});
    }
  };
  if (settings.procs == 1 && settings.mps_percent == start_.mps_percent) {
    settle("sharing", "processes");
  }
  if (!settings.under_mps()) {
    settle("mps-percent", "100");
  }
  if (settings.own_program()) {
    return;
  }
  if (!settings.makes_copies()) {
    settle("uploads", "separate");
  }
  if (settings.slices_itself() && settings.inflight * settings.procs > 1) {
    settle("slices", "1");
  }
  if (settings.order == issue_order::by_engine ? !settings.creates_streams()
                                               : settings.streams_in_use() == 1) {
    settle("order", "depth-first");
  }
  if (!settings.slices_itself() || settings.order == issue_order::by_engine) {
    settle("streams", std::to_string(settings.streams_in_use()));
  }

  const int threads = settings.sharing == sharing_mode::threads ? settings.procs : 1;
  if (settings.streams_per_worker() * threads <= 2) {
    settle("hw-queues", "runtime");
  }
}

bool search_space::worth_trying(const model::settings& settings) const {
  if (settings.own_program()) {
    return settings.under_mps() || settings.mps_percent == 100;
  }
  // A candidate that is a hundred times slower would use up the budget in its first few queries.
  constexpr double most_operations_for_one_block = 1 << 20;
  constexpr int most_intensity_behind_the_link = 64;
  const bool overtaxes_a_block =
      settings.intensity > most_intensity_behind_the_link &&
      work_of(settings).operations / settings.slice_count() >= most_operations_for_one_block;
  const bool rereads_over_the_link =
      settings.kernels > 1 || (settings.workload == workload_kind::matmul && settings.matrix > 128);
  if ((is_free("submit") && settings.submit == submit_mode::ring && overtaxes_a_block) ||
      (is_free("memory") && settings.memory == memory_kind::mapped && rereads_over_the_link)) {
    return false;
  }
  return keeps_given_settings_acting(settings);
}

/// Keeping their values is not enough: one slice has no order, and one stream one priority.
bool search_space::keeps_given_settings_acting(const model::settings& settings) const {
  const auto priorities_in_use = [](const model::settings& each) {
    return each.kind == stream_kind::priority
               ? std::min<std::ptrdiff_t>(each.streams_per_worker(),
                                          std::ssize(each.priorities.front()))
               : 0;
  };
  const auto may_idle = [&](std::string_view name) {
    return is_free(name) || find(name)->values.size() > 1;
  };
  const bool sliced = !settings.slices_itself() && settings.slice_count() > 1;
  const bool was_sliced = start_.slice_count() > 1;
  return (may_idle("streams") || settings.streams_in_use() == start_.streams_in_use()) &&
         (may_idle("order") || settings.order != issue_order::breadth_first || !was_sliced ||
          (settings.slice_count() > 1 && settings.submit != submit_mode::ring)) &&
         (settings.taper == 100 || !was_sliced || sliced) &&
         (settings.uploads == upload_mode::separate || settings.makes_copies()) &&
         priorities_in_use(settings) >= priorities_in_use(start_) &&
         (settings.under_mps() ||
          (settings.mps_percent == 100 && settings.mps_priority == mps_level::normal));
}

void search_space::add(std::vector<model::settings>& to, model::settings from,
                       const setting_changes& wanted) const {
  assign(from, wanted);
  drop_what_has_no_effect(from);
  if (worth_trying(from)) {
    to.push_back(std::move(from));
  }
}

std::vector<model::settings> search_space::initial_candidates() const {
  std::vector<model::settings> all;
  if (start_.own_program()) {
    for (const char* procs : {"2", "4"}) {
      for (const char* sharing : {"mps", "processes"}) {
        add(all, start_, {{"procs", procs}, {"sharing", sharing}});
      }
    }
    return all;
  }
  // Threads start soonest, and no time slicing hides what the pipeline can do.
  model::settings plain = start_;
  assign(plain, {{"sharing", "threads"},
                 {"slices", is_free("streams") ? "1" : std::to_string(start_.streams)}});
  for (const setting_changes& shape : std::initializer_list<setting_changes>{
           {{"memory", "mapped"}, {"submit", "ring"}, {"inflight", "8"}},
           {{"memory", "mapped"}, {"inflight", "4"}},
           {{"order", "by-engine"}, {"uploads", "joined"}, {"inflight", "4"}},
           {{"order", "by-engine"}, {"slices", "auto"}},
           {{"memory", "mapped"}},
           {{"memory", "mapped"}, {"submit", "ring"}},
           {{"memory", "mapped"}, {"submit", "ring"}, {"slices", "4"}},
           {{"inflight", "4"}},
           {{"order", "breadth-first"}, {"streams", "4"}, {"slices", "4"}}}) {
    add(all, plain, shape);
  }
  return all;
}

std::vector<model::settings> search_space::neighbours(const model::settings& from) const {
  std::vector<model::settings> all;
  for (const knob& each : knobs_) {
    const std::string current = setting_named(each.name).display(from);
    std::vector<std::string> values;
    if (each.doubles_up_to != 0 && current != "auto" && current != "streams") {
      for (const std::int64_t number : {parse_count(current) * 2, parse_count(current) / 2}) {
        if (number >= 1 && number <= each.doubles_up_to) {
          values.push_back(std::to_string(number));
        }
      }
    }
    values.insert(values.end(), each.values.begin(), each.values.end());
    for (const std::string& value : values) {
      if (value != current) {
        add(all, from, step_to(from, each.name, value));
      }
    }
  }
  return all;
}

}  // namespace cotenant::launcher
