#include "model/json.hpp"

namespace cotenant {
namespace {

// Copying and printing a value recurse, so depth is bounded before one is built. Our own records
// nest less than ten deep.
constexpr int max_json_depth = 64;

bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      i += c == '\\' ? 1 : 0;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_json_depth) {
      return true;
    }
  }
  return false;
}

}  // namespace

json parse_json(std::string_view text) {
  if (nests_too_deep(text)) {
    throw input_error("the JSON is nested too deeply");
  }
  json value = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) {
    throw input_error("not valid JSON");
  }
  return value;
}

std::string dump_json(const json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
}

}  // namespace cotenant
