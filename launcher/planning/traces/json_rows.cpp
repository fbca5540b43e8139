#include <algorithm>

#include "launcher/planning/traces/rows.hpp"
#include "model/support/error.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

json object_in(std::string_view line, const char* subject) {
  try {
    if (json object = parse_json(line); object.is_object()) {
      return object;
    }
  } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw input_error(std::string{subject} +
                    " is no JSON object; JSON Lines have one whole object on each line");
}

std::string cell_of(const json& object, const std::string& column) {
  const auto& members = object.get_ref<const json::object_t&>();
  auto found = members.find(column);
  if (found == members.end()) {
    found = std::ranges::find(members, canonical_name(column),
                              [](const auto& each) { return canonical_name(each.first); });
  }
  if (found == members.end() || found->second.is_null()) {
    return "";
  }
  // Most cells are counts, which the JSON printer is slow to write.
  const json& value = found->second;
  std::string cell = value.is_number_unsigned() ? std::to_string(value.get<std::uint64_t>())
                                                : workloads::scalar_text(value);
  std::erase(cell, '\0');
  return cell;
}

}  // namespace

trace_row json_columns(std::string_view text) {
  trace_row columns;
  for (const json first = object_in(text.substr(0, text.find('\n')), "its first line");
       const auto& member : first.items()) {
    columns.push_back(printable(member.key()));
  }
  return columns;
}

parsed_row first_json_row(std::string_view text, const trace_row& columns) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  trace_row cells;
  cells.reserve(columns.size());
  if (const std::string_view content = trimmed(line); !content.empty()) {
    for (const json object = object_in(content, "it"); const std::string& column : columns) {
      cells.push_back(cell_of(object, column));
    }
  }
  return {std::move(cells), text.substr(line.size())};
}

}  // namespace cotenant::launcher
