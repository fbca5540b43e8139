#include "model/support/json.hpp"

#include <algorithm>
#include <vector>

namespace cotenant::inline model {
namespace {

// Copying and printing a value recurse. Our own records nest less than ten deep.
constexpr std::size_t max_json_depth = 64;

// An object keeps its keys in order, so finding one takes a look at all the others.
constexpr std::size_t max_json_keys = 1000;

// A trial of 4,096 workers has a tenth of this.
constexpr std::size_t max_json_values = 2'000'000;

/// Refuses, in one pass and before anything is built, what would take too long or too much memory.
void check_bounds(std::string_view text) {
  std::vector<std::size_t> keys_at_depth;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      i += c == '\\' ? 1 : 0;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      keys_at_depth.push_back(0);
      require(keys_at_depth.size() <= max_json_depth, "the JSON is nested too deeply");
    } else if (keys_at_depth.empty()) {
      continue;
    } else if (c == ']' || c == '}') {
      keys_at_depth.pop_back();
    } else if ((c == ':' && ++keys_at_depth.back() > max_json_keys) ||
               (c == ',' && ++values > max_json_values)) {
      throw input_error("the JSON has too many values");
    }
  }
}

}  // namespace

json parse_json(std::string_view text) {
  check_bounds(text);
  json value = json::parse(text, nullptr, /*allow_exceptions=*/false);
  require(!value.is_discarded(), "not valid JSON");
  return value;
}

std::string_view without_json_separators(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n[],"), text.size()));
}

std::string_view first_json_object(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; text.starts_with('{') && i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      i += c == '\\' ? 1 : 0;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      return text.substr(0, i + 1);
    }
  }
  throw input_error("it is no JSON object, or one that never ends");
}

std::string dump_json(const json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
}

}  // namespace cotenant::inline model
