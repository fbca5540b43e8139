#include "launcher/planning/study.hpp"

#include <algorithm>
#include <iterator>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/runs/dimensions.hpp"
#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// Throws for "1-8", which a setting that takes numbers would only call malformed.
void check_not_a_range(const setting_spec& spec, const std::string& text) {
  static const RE2 range{R"((\d{1,6})(?:-|\.\.|:)(\d{1,6}))"};
  int first = 0;
  int last = 0;
  if (!RE2::FullMatch(text, range, &first, &last)) {
    return;
  }
  std::vector<int> doubling;
  for (int value = first; value < last; value = std::max(2 * value, 1)) {
    doubling.push_back(value);
  }
  doubling.push_back(last);
  throw input_error(fmt::format("{0}: {1} is a range; list the values, as in --{0} {2}", spec.name,
                                in_quotes(text), fmt::join(doubling, ",")));
}

void compare_stream_kinds(study& base) {
  const model::settings first = base.choices.first_values();
  if (!workloads::setting_named("stream-kind").applies(first)) {
    const workloads::workload_spec& workload = workloads::workload_of(first);
    throw input_error(
        fmt::format("compare: {}; say what to compare, as in --by sharing --sharing mps",
                    workload.program() != nullptr
                        ? "a program of your own chooses its streams"
                        : fmt::format("workload {} has only one kind of stream", workload.name())));
  }
  const setting_choice* const kind = base.choices.find("stream-kind");
  std::string candidate = base.choices.find("priorities") != nullptr ? "priority" : "custom";
  if (kind != nullptr) {
    candidate = canonical_name(kind->values.front().front());
  }
  require(
      candidate != "default",
      "stream-kind: default is the baseline of this comparison; allowed: any other kind, or --by "
      "SETTING");
  base.choices.erase("stream-kind");

  const auto add_case = [&](const std::string& name,
                            const std::string& stream_kind) -> choice_list& {
    study_case& added =
        base.cases.emplace_back(study_case{.name = name, .baseline = stream_kind == "default"});
    added.fixed.set(fixed_choice("stream-kind", stream_kind));
    return added.fixed;
  };
  add_case("default", "default");
  // Slicing alone can change the result, so the default stream also runs unsliced, as in a plain
  // program.
  const setting_choice* slices = base.choices.find("slices");
  if (slices == nullptr) {
    slices = base.choices.find("streams");
  }
  if (slices == nullptr || slices->values != std::vector<setting_text>{{"1"}}) {
    add_case("default unsliced", "default").set(fixed_choice("slices", "1"));
  }
  add_case(candidate, candidate);
  base.by = "stream-kind";
}

/// Makes the setting of `--by` an axis. If it has one value, its default is added as the baseline.
void complete_axis(study& base) {
  const setting_choice* const given = base.choices.find(base.by);
  if (base.by.find('.') != std::string::npos || (given != nullptr && given->values.size() > 1)) {
    return;
  }
  const setting_spec& by = workloads::setting_named(base.by);
  model::settings settings = workloads::default_settings();
  if (given != nullptr) {
    by.set(settings, given->values.front());
  }
  if (given == nullptr || by.get(settings) == by.get(workloads::default_settings())) {
    throw input_error(fmt::format(
        "by: comparing by {0} needs its values, baseline first, as in --{0} A,B; allowed: {1}",
        by.name, by.allowed));
  }
  base.choices.set(make_choice(by, {{std::string{by.default_text}}, given->values.front()}));
}

}  // namespace

setting_choice make_choice(const setting_spec& spec, std::vector<setting_text> values) {
  model::settings scratch = workloads::default_settings();
  for (const auto& value : values) {
    spec.set(scratch, value);
  }
  return {.spec = &spec, .values = std::move(values)};
}

std::string setting_choice::label() const {
  return fmt::format("{}{}{}{}{}", tenant, tenant.empty() ? "" : ".", spec->name,
                     param.empty() ? "" : ".", param);
}

setting_choice fixed_choice(std::string_view name, const std::string& value) {
  return make_choice(workloads::setting_named(name), {{value}});
}

const setting_choice* choice_list::find(std::string_view label) const {
  const auto found = std::ranges::find(choices_, label, &setting_choice::label);
  return found == choices_.end() ? nullptr : &*found;
}

model::settings choice_list::first_values() const {
  model::settings settings = workloads::default_settings();
  for (const setting_choice& each : choices_) {
    if (each.tenant.empty()) {
      each.spec->set(settings, each.values.front());
    }
  }
  return settings;
}

void choice_list::set(setting_choice choice) {
  const auto found = std::ranges::find(choices_, choice.label(), &setting_choice::label);
  (found == choices_.end() ? choices_.emplace_back() : *found) = std::move(choice);
}

void choice_list::set_from_flag(const setting_spec& spec,
                                const std::vector<std::string>& arguments) {
  if (spec.shape == setting_shape::keyed && arguments != setting_text{"none"}) {
    const auto params = variables_of(make_choice(spec, {arguments}).values.front());
    require(params.size() == arguments.size(),
            fmt::format("{0}: a name is given more than once; for several values use a comma list, "
                        "as in --{0} batch=1,8",
                        spec.name));
    for (const auto& [name, list] : params) {
      setting_choice choice{.spec = &spec, .param = name};
      for (const auto& value : split(list, ',')) {
        choice.values.push_back({fmt::format("{}={}", name, value)});
      }
      set(std::move(choice));
    }
    return;
  }
  std::vector<setting_text> values;
  if (spec.is_list()) {
    values = {arguments};
  } else if (spec.shape == setting_shape::text) {
    std::ranges::transform(arguments, std::back_inserter(values),
                           [](const std::string& each) { return setting_text{each}; });
  } else {
    require(arguments.size() <= 1,
            fmt::format(
                "{0}: given more than once; for several values use a comma list, as in --{0} {1}",
                spec.name, printable(joined(arguments, ","))));
    for (auto& piece : split(arguments.front(), ',')) {
      check_not_a_range(spec, piece);
      values.push_back({std::move(piece)});
    }
  }
  set(make_choice(spec, std::move(values)));
}

void choice_list::set_for(const std::string& tenant, const choice_list& own) {
  for (setting_choice each : own) {
    require(each.spec->scope == setting_scope::tenant,
            fmt::format("{}: all tenants share it; give it outside the tenant {}", each.spec->name,
                        in_quotes(tenant)));
    each.tenant = tenant;
    set(std::move(each));
  }
}

void choice_list::set_all(const choice_list& more) {
  for (const setting_choice& each : more) {
    set(each);
  }
}

void choice_list::erase(std::string_view name, bool tenants_only) {
  std::erase_if(choices_, [&](const setting_choice& each) {
    return each.spec->name == name && (!tenants_only || !each.tenant.empty());
  });
}

std::string read_tenant_flag(const std::string& text, choice_list& into) {
  std::string name;
  std::map<const setting_spec*, setting_text> arguments;
  const setting_spec* last_spec = nullptr;
  setting_text* last = nullptr;
  for (const auto& piece : split(text, ',')) {
    const auto equals = piece.find('=');
    const std::string key = canonical_name(piece.substr(0, equals));
    const bool in_command = last != nullptr && last_spec->shape == setting_shape::words;
    if (equals != std::string::npos && key == "name") {
      name = trimmed(piece.substr(equals + 1));
      require(name.find('=') == std::string::npos,
              fmt::format("tenant: the name {} holds a setting; put commas between them, as in "
                          "name={}",
                          in_quotes(name), printable(boost::replace_all_copy(name, " ", ","))));
      last = nullptr;
    } else if (equals != std::string::npos && !(in_command && piece.starts_with('-'))) {
      last_spec = &workloads::setting_named(key);
      last = &arguments[last_spec];
      last->push_back(piece.substr(equals + 1));
    } else if (last == nullptr) {
      throw input_error(
          fmt::format("tenant: {} belongs to no setting; write as in name=serving,size=16Ki",
                      in_quotes(piece)));
    } else if (in_command) {
      last->push_back(piece);
    } else {
      last->back() += ',' + piece;
    }
  }
  require(!name.empty(), fmt::format("tenant: {} has no name; write as in name=serving,size=16Ki",
                                     in_quotes(concealed_tenant_flag(text))));
  choice_list own;
  for (const auto& [spec, given] : arguments) {
    own.set_from_flag(*spec, given);
  }
  into.set_for(name, own);
  return name;
}

std::string axis_label(const std::string& text) {
  if (text == analysis::case_dimension || text == analysis::run_dimension ||
      text.starts_with("param.") || text.find(".param.") != std::string::npos) {
    return text;
  }
  const std::size_t setting = text.rfind('.') + 1;
  return text.substr(0, setting) + std::string{workloads::setting_named(text.substr(setting)).name};
}

std::string parse_metric(std::string_view text) {
  try {
    return std::string{analysis::figure_named(text).name()};
  } catch (const input_error& cause) {
    throw input_error(std::string{"metric: "} + cause.what());
  }
}

double parse_margin(std::string_view name, std::string_view text) {
  return codec::parse_as(name, codec::percentage{0, 99}, text) / 100;
}

void override_choices(study& base, const choice_list& given) {
  for (const study_case& each : base.cases) {
    for (const setting_choice& choice : given) {
      const auto clashes = [&](const setting_choice& fixed) {
        return fixed.spec == choice.spec && fixed.param == choice.param &&
               (fixed.tenant.empty() || choice.tenant.empty() || fixed.tenant == choice.tenant);
      };
      require(
          std::ranges::none_of(each.fixed, clashes),
          fmt::format(
              "{}: the case {} fixes it, so it cannot be overridden; copy the study and edit it",
              choice.spec->name, in_quotes(each.name)));
    }
  }
  for (const setting_choice& choice : given) {
    if (choice.tenant.empty() && choice.param.empty()) {
      base.choices.erase(choice.spec->name, true);
    }
  }
  base.choices.set_all(given);
}

void set_up_comparison(study& base) {
  if (base.choices.find("repeats") == nullptr) {
    base.choices.set(fixed_choice("repeats", "5"));
  }
  const setting_choice* const kinds = base.choices.find("stream-kind");
  if (base.by.empty() && kinds != nullptr && kinds->values.size() > 1) {
    base.by = kinds->label();
  }
  if (base.by.empty() || (base.by == "stream-kind" && kinds == nullptr)) {
    compare_stream_kinds(base);
  } else {
    complete_axis(base);
  }
}

}  // namespace cotenant::launcher
