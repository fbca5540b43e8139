#include "launcher/planning/files/toml_settings.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// As text_of, but a number keeps its spelling: to a program 1.0 is not 1.
std::string verbatim_text(const source_lines& source, const toml::node& node) {
  if (!node.is_number()) {
    return text_of(node);
  }
  // The parser counts columns in characters, from 1.
  const std::string& line = source.at(node.source().begin.line - 1);
  std::size_t at = 0;
  for (std::size_t column = 1; at < line.size(); ++at) {
    if ((static_cast<unsigned char>(line[at]) & 0xc0U) != 0x80 &&
        column++ == node.source().begin.column) {
      break;
    }
  }
  std::string typed = line.substr(at, line.find_first_of(" \t\r,]}#", at) - at);
  std::erase(typed, '_');
  return typed;
}

/// One piece of a list setting. A mask such as 0xffff stays in hexadecimal, because 65535 would
/// name a single unit.
std::string list_piece(const source_lines& source, const setting_spec& spec,
                       const toml::node& node) {
  if (spec.shape == setting_shape::words) {
    return verbatim_text(source, node);
  }
  const auto* const whole = node.as_integer();
  const bool is_mask =
      spec.is_repeated() && whole != nullptr && whole->flags() != toml::value_flags::none;
  return is_mask ? fmt::format("{:#x}", whole->get()) : text_of(node);
}

/// One value of a list setting. Strings are repeats of the flag; numbers make one comma list.
setting_text list_value(const source_lines& source, const setting_spec& spec,
                        const toml::node& node) {
  if (!node.is_array()) {
    return {list_piece(source, spec, node)};
  }
  setting_text pieces;
  bool all_strings = true;
  for (const toml::node& each : *node.as_array()) {
    pieces.push_back(list_piece(source, spec, each));
    all_strings &=
        each.is_string() || spec.shape == setting_shape::words || pieces.back().starts_with("0x");
  }
  return all_strings && spec.is_repeated() ? pieces : setting_text{joined(pieces, ",")};
}

void read_choice(const source_lines& source, choice_list& into, const setting_spec& spec,
                 const toml::node& node) {
  const toml::array* const array = node.as_array();
  const bool is_axis = array != nullptr &&
                       (!spec.is_list() || std::ranges::any_of(*array, [](const toml::node& each) {
                         return each.is_array();
                       }));
  if (!is_axis) {
    into.set_from_flag(
        spec, spec.is_list() ? list_value(source, spec, node) : setting_text{text_of(node)});
    return;
  }
  require(!array->empty(),
          fmt::format("{}: the array is empty; allowed: {}", spec.name, spec.allowed));
  std::vector<setting_text> values;
  for (const toml::node& each : *array) {
    values.push_back(spec.is_list() ? list_value(source, spec, each) : setting_text{text_of(each)});
  }
  into.set(make_choice(spec, std::move(values)));
}

/// `param.batch = [1, 8]`, or the flag's own text.
void read_params(const source_lines& source, choice_list& into, const setting_spec& spec,
                 const toml::node& node) {
  if (!node.is_table()) {
    into.set_from_flag(spec, list_value(source, spec, node));
    return;
  }
  const auto read_param = [&](const std::string& name, const toml::node& list) {
    std::vector<setting_text> values;
    if (!list.is_array()) {
      values.push_back({name + '=' + verbatim_text(source, list)});
    } else {
      for (const toml::node& each : *list.as_array()) {
        values.push_back({name + '=' + verbatim_text(source, each)});
      }
    }
    require(!values.empty(), "param: the array is empty");
    setting_choice choice = make_choice(spec, std::move(values));
    choice.param = name;
    into.set(std::move(choice));
  };
  for_each_key(node, read_param, /*exact_keys=*/true);
}

}  // namespace

located_error::located_error(const toml::node& at, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", at.source().begin.line, cause)) {}

void for_each_key(const toml::node& node,
                  const std::function<void(const std::string&, const toml::node&)>& visit,
                  bool exact_keys) {
  if (!node.is_table()) {
    throw located_error(node, "a table of settings belongs here");
  }
  std::vector<std::pair<std::string, const toml::node*>> entries;
  for (const auto& [key, value] : *node.as_table()) {
    entries.emplace_back(key.str(), &value);
  }
  std::ranges::stable_sort(entries, {},
                           [](const auto& entry) { return entry.second->source().begin.line; });
  std::set<std::string> seen;
  for (const auto& [key, value] : entries) {
    try {
      const std::string name = exact_keys ? key : canonical_name(key);
      require(seen.insert(name).second, in_quotes(key) + " is given twice");
      visit(name, *value);
    } catch (const input_error& error) {
      throw located_error(*value, error.what());
    }
  }
}

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* whole = node.as_integer()) {
    return fmt::format("{}", whole->get());
  }
  if (const auto* real = node.as_floating_point()) {
    return fmt::format("{}", real->get());
  }
  if (const auto* truth = node.as_boolean()) {
    return codec::truth::text(truth->get());
  }
  throw input_error("a number, a word in quotes or true/false belongs here");
}

void read_setting(const source_lines& source, choice_list& into, const std::string& key,
                  const toml::node& value, std::vector<std::string> others) {
  const setting_spec* const spec = workloads::find_setting(key);
  if (spec == nullptr) {
    std::ranges::copy(workloads::setting_names(), std::back_inserter(others));
    const auto nearest = nearest_name(key, others);
    throw input_error(fmt::format(
        "unknown setting {}; {}", in_quotes(key),
        nearest ? "did you mean " + *nearest + "?" : "`launcher settings` lists the settings"));
  }
  if (spec->shape == setting_shape::keyed) {
    read_params(source, into, *spec, value);
  } else {
    read_choice(source, into, *spec, value);
  }
}

void read_toml(std::string_view text, const std::string& name,
               const std::function<void(const source_lines&, const toml::table&)>& read) {
  // The parser does not limit the depth of dotted keys, and a very deep one overflows the stack.
  constexpr std::ptrdiff_t most_dots_in_a_line = 1000;
  const auto lines = split(text, '\n');
  const auto dotted = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::count(line, '.') > most_dots_in_a_line;
  });
  require(dotted == lines.end(),
          fmt::format("{}:{}: a line may hold up to {} dots; put long data in a file of its own",
                      printable(name), dotted - lines.begin() + 1, most_dots_in_a_line));
  try {
    source_lines source;
    boost::split(source, text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text,
                 [](char c) { return c == '\n'; });
    read(source, toml::parse(text));
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const std::string shown = line >= 1 && line <= lines.size() ? lines[line - 1] : "";
    const bool bare_word =
        shown.find('=') != std::string::npos && shown.find_first_of("\"'") == std::string::npos;
    throw input_error(
        fmt::format("{}:{}: {}{}{}", printable(name), line, printable(error.description()),
                    may_hold_secrets(text) ? "" : " in " + in_quotes(shown),
                    bare_word ? "; words, and numbers with units, need straight quotes" : ""));
  } catch (const located_error& error) {
    throw input_error(fmt::format("{}:{}", printable(name), error.what()));
  }
}

}  // namespace cotenant::launcher
