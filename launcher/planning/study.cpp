#include "launcher/planning/study.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "model/codecs.hpp"

namespace cotenant {
namespace {

void compare_stream_kinds(study& base) {
  const setting_choice* const kind = base.choices.find("stream-kind");
  std::string candidate = base.choices.find("priorities") != nullptr ? "priority" : "custom";
  if (kind != nullptr) {
    candidate = canonical_name(kind->values.front().front());
  }
  if (candidate == "default") {
    throw input_error(
        "stream-kind: default is the baseline of this comparison; allowed: any other kind, or --by "
        "SETTING");
  }
  base.choices.erase("stream-kind");

  const auto add_case = [&](const std::string& name,
                            const std::string& stream_kind) -> choice_list& {
    study_case& added =
        base.cases.emplace_back(study_case{.name = name, .baseline = stream_kind == "default"});
    added.fixed.set(fixed_choice("stream-kind", stream_kind));
    return added.fixed;
  };
  add_case("default", "default");
  // Slicing alone can decide who wins, so the default stream also runs as a plain program uses it.
  const setting_choice* slices = base.choices.find("slices");
  if (slices == nullptr) {
    slices = base.choices.find("streams");
  }
  if (slices == nullptr || slices->values != std::vector<setting_text>{{"1"}}) {
    add_case("default unsliced", "default").set(fixed_choice("slices", "1"));
  }
  add_case(candidate, candidate);
  base.by = &setting_named("stream-kind");
}

/// One value is compared with the setting's default.
void complete_axis(study& base) {
  const setting_spec& by = *base.by;
  const setting_choice* const given = base.choices.find(by.name);
  if (given != nullptr && given->values.size() > 1) {
    return;
  }
  settings values = default_settings();
  if (given != nullptr) {
    by.set(values, given->values.front());
  }
  if (given == nullptr || by.get(values) == by.get(default_settings())) {
    throw input_error(fmt::format(
        "by: comparing by {0} needs its values, baseline first, as in --{0} A,B; allowed: {1}",
        by.name, by.allowed));
  }
  base.choices.set(make_choice(by, {{std::string{by.default_text}}, given->values.front()}));
}

}  // namespace

setting_choice make_choice(const setting_spec& spec, std::vector<setting_text> values) {
  settings scratch = default_settings();
  for (const auto& value : values) {
    spec.set(scratch, value);
  }
  return {.spec = &spec, .values = std::move(values)};
}

setting_choice choice_from_flag(const setting_spec& spec,
                                const std::vector<std::string>& arguments) {
  if (spec.is_list()) {
    return make_choice(spec, {arguments});
  }
  if (arguments.size() > 1) {
    throw input_error(fmt::format(
        "{0}: given more than once; for several values use a comma list, as in --{0} {1}",
        spec.name, printable(joined(arguments, ","))));
  }
  std::vector<setting_text> values;
  for (auto& piece : split(arguments.front(), ',')) {
    values.push_back({std::move(piece)});
  }
  return make_choice(spec, std::move(values));
}

setting_choice fixed_choice(std::string_view name, const std::string& value) {
  return make_choice(setting_named(name), {{value}});
}

const setting_choice* choice_list::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      choices_, [&](const setting_choice& each) { return each.spec->name == name; });
  return found == choices_.end() ? nullptr : &*found;
}

void choice_list::set(setting_choice choice) {
  const auto found = std::ranges::find(choices_, choice.spec, &setting_choice::spec);
  (found == choices_.end() ? choices_.emplace_back() : *found) = std::move(choice);
}

void choice_list::set_all(const choice_list& more) {
  for (const setting_choice& each : more) {
    set(each);
  }
}

void choice_list::erase(std::string_view name) {
  std::erase_if(choices_, [&](const setting_choice& each) { return each.spec->name == name; });
}

double parse_margin(std::string_view name, std::string_view text) {
  return codec::parse_as(name, codec::percentage{0, 99}, text) / 100;
}

void override_choices(study& base, const choice_list& given) {
  for (const study_case& each : base.cases) {
    for (const setting_choice& choice : given) {
      if (each.fixed.find(choice.spec->name) != nullptr) {
        throw input_error(fmt::format(
            "{}: the case {} fixes it, so it cannot be overridden; copy the study and edit it",
            choice.spec->name, in_quotes(each.name)));
      }
    }
  }
  base.choices.set_all(given);
}

void set_up_comparison(study& base) {
  if (base.choices.find("repeats") == nullptr) {
    base.choices.set(fixed_choice("repeats", "5"));
  }
  const setting_choice* const kinds = base.choices.find("stream-kind");
  if (base.by == nullptr && kinds != nullptr && kinds->values.size() > 1) {
    base.by = kinds->spec;
  }
  if (base.by == nullptr || (base.by->name == "stream-kind" && kinds == nullptr)) {
    compare_stream_kinds(base);
  } else {
    complete_axis(base);
  }
}

}  // namespace cotenant
