#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <re2/re2.h>

#include "launcher/export/formats.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

/// A JSON string is a YAML string too, except that YAML takes no surrogates, and takes some control
/// characters only as escapes.
std::string quoted_scalar(const json& value) {
  static const RE2 control{R"(([\x{7f}-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]))"};
  std::string text = dump_json(value);
  for (std::string found; RE2::PartialMatch(text, control, &found);) {
    const std::string escaped = json(found).dump(-1, ' ', /*ensure_ascii=*/true);
    boost::replace_all(text, found, escaped.substr(1, escaped.size() - 2));
  }
  return text;
}

/// Keys such as "no" and "on" would be read as truths.
std::string yaml_key(const std::string& key) {
  static const RE2 plain{R"([A-Za-z][\w./-]*)"};
  static const RE2 special{"(?i)y|n|yes|no|on|off|true|false|null"};
  return RE2::FullMatch(key, plain) && !RE2::FullMatch(key, special) ? key : quoted_scalar(key);
}

bool is_script(const json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const std::string line = boost::replace_all_copy(text, "\n", " ");
  return text.starts_with("#!") && text.ends_with('\n') && printable(line) == line &&
         quoted_scalar(line) == dump_json(line);
}

/// What follows a key's colon, or a dash.
// NOLINTNEXTLINE(misc-no-recursion): the exporters' documents are a few levels deep
std::string yaml_value(const json& value, const std::string& indent) {
  if (is_script(value)) {
    const std::string text = value.get<std::string>();
    return " |" +
           boost::replace_all_copy('\n' + text.substr(0, text.size() - 1), "\n", '\n' + indent);
  }
  if (!value.is_structured() || value.empty() ||
      (value.is_array() && std::ranges::none_of(value, &json::is_structured))) {
    return ' ' + quoted_scalar(value);
  }
  std::string text;
  for (const auto& [key, each] : value.items()) {
    const std::string inner = yaml_value(each, indent + "  ");
    text += '\n' + indent;
    text += value.is_array() ? "- " + inner.substr(inner.find_first_not_of("\n "))
                             : yaml_key(key) + ':' + inner;
  }
  return text;
}

}  // namespace

std::string to_yaml(const json& document) { return yaml_value(document, "").substr(1) + '\n'; }

}  // namespace cotenant::launcher
