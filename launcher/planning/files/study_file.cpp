#include "launcher/planning/files/study_file.hpp"

#include <algorithm>

#include "launcher/planning/files/toml_settings.hpp"
#include "model/settings/codecs.hpp"

namespace cotenant::launcher {
namespace {

/// A setting for all tenants, or `tenant.NAME.setting` for one.
void read_override(const source_lines& source, choice_list& into, const std::string& key,
                   const toml::node& value, std::vector<std::string> others) {
  if (key != "tenant") {
    read_setting(source, into, key, value, std::move(others));
    return;
  }
  const auto read_own = [&](const std::string& tenant, const toml::node& table) {
    choice_list own;
    for_each_key(table, [&](const std::string& name, const toml::node& setting) {
      read_setting(source, own, name, setting, {});
    });
    into.set_for(tenant, own);
  };
  for_each_key(value, read_own, /*exact_keys=*/true);
}

void read_tenant(const source_lines& source, const toml::node& node, study& into) {
  std::string name;
  choice_list own;
  for_each_key(node, [&](const std::string& key, const toml::node& value) {
    if (key == "name") {
      name = trimmed(text_of(value));
    } else {
      read_setting(source, own, key, value, {"name"});
    }
  });
  if (name.empty() || std::ranges::count(into.tenants, name) != 0) {
    throw located_error(node, "each tenant needs a name of its own");
  }
  into.tenants.push_back(name);
  into.choices.set_for(name, own);
}

void check_fixed(const choice_list& fixed, const study& so_far) {
  for (const setting_choice& each : fixed) {
    require(each.values.size() <= 1,
            each.label() + ": a case fixes one value; put an axis above the first [[case]]");
    const setting_choice* const outer = so_far.choices.find(each.label());
    require(outer == nullptr || outer->values.size() <= 1,
            each.label() + ": it is an axis of the study, so a case cannot fix it");
  }
}

study_case read_case(const source_lines& source, const toml::node& node, const study& so_far) {
  study_case result{.baseline = so_far.cases.empty()};
  for_each_key(node, [&](const std::string& key, const toml::node& value) {
    if (key == "name") {
      result.name = trimmed(text_of(value));
    } else if (key == "baseline") {
      result.baseline |= codec::parse_as(key, codec::truth{}, text_of(value));
    } else {
      read_override(source, result.fixed, key, value, {"name", "baseline", "tenant"});
      check_fixed(result.fixed, so_far);
    }
  });
  if (result.name.empty()) {
    throw located_error(node, "this case has no name");
  }
  if (std::ranges::count(so_far.cases, result.name, &study_case::name) != 0) {
    throw located_error(node, "two cases are named " + in_quotes(result.name));
  }
  return result;
}

study read_study(const source_lines& source, const toml::table& file) {
  study result;
  const toml::array* cases = nullptr;
  for_each_key(file, [&](const std::string& key, const toml::node& value) {
    if (key == "title") {
      result.title = text_of(value);
    } else if (key == "description") {
      result.description = trimmed(text_of(value));
    } else if (key == "by") {
      result.by = axis_label(text_of(value));
    } else if (key == "compare") {
      result.compare_cases = codec::parse_as(key, codec::truth{}, text_of(value));
    } else if (key == "expect-misses") {
      result.expects_misses = codec::parse_as(key, codec::truth{}, text_of(value));
    } else if (key == "metric") {
      result.metric = parse_metric(text_of(value));
    } else if (key == "margin") {
      result.margin = parse_margin(key, text_of(value));
    } else if (key == "case") {
      cases = value.as_array();
      require(cases != nullptr, "each case starts with [[case]], in double brackets");
    } else if (key == "tenant") {
      require(value.is_array(), "each tenant starts with [[tenant]], in double brackets");
      for (const toml::node& each : *value.as_array()) {
        read_tenant(source, each, result);
      }
    } else if (key == "on") {
      for_each_key(value, [&](const std::string& backend, const toml::node& table) {
        choice_list& own =
            result.per_backend[codec::parse_as(key, codec::choice<backend_kind>{}, backend)];
        for_each_key(table, [&](const std::string& name, const toml::node& setting) {
          read_override(source, own, name, setting, {});
        });
      });
    } else {
      read_setting(source, result.choices, key, value,
                   {"title", "description", "by", "compare", "expect-misses", "metric", "margin",
                    "case", "tenant", "on"});
    }
  });
  if (cases != nullptr) {
    for (const toml::node& each : *cases) {
      result.cases.push_back(read_case(source, each, result));
    }
  }
  return result;
}

}  // namespace

study parse_study(std::string_view text, const std::string& name) {
  study result;
  read_toml(text, name, [&](const source_lines& source, const toml::table& file) {
    result = read_study(source, file);
  });
  return result;
}

}  // namespace cotenant::launcher
