#include "workloads/server/request_bodies.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "model/support/checksum.hpp"
#include "model/support/csv.hpp"
#include "model/support/input_file.hpp"
#include "model/support/json.hpp"
#include "workloads/server/prompt_fields.hpp"
#include "workloads/server/prompt_records.hpp"

namespace cotenant::workloads::server {

namespace {

constexpr std::size_t most_request_bytes = 256 << 20;

/// Calls `read` with the text from each record on, until it returns no rest. An error gets its
/// line.
void for_each_record(std::string_view text, std::string_view rest,
                     const std::function<std::string_view(std::string_view)>& read) {
  try {
    while (!rest.empty()) {
      rest = read(rest);
    }
  } catch (const input_error& error) {
    if (trimmed(text).find('\n') == std::string_view::npos) {
      throw;
    }
    throw input_error(fmt::format(
        "line {}: {}", std::ranges::count(text.substr(0, text.size() - rest.size()), '\n') + 1,
        error.what()));
  }
}

std::pair<std::string, std::string_view> first_line(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
  return {std::string{trimmed(text.substr(0, end))}, text.substr(end)};
}

/// The bodies of api plain, which mean nothing to cotenant.
std::vector<request_body> plain_bodies(std::string bytes) {
  const std::string text = as_utf8(bytes);
  if (!looks_like_json(text)) {
    return {{std::move(bytes)}};
  }
  // One document may take many lines, but then its first is no document.
  if (!as_filled_json(first_line(trimmed(text)).first)) {
    require(as_filled_json(text).has_value(), "it is not valid JSON");
    return {{std::string{trimmed(text)}}};
  }
  std::vector<request_body> bodies;
  for_each_record(text, text, [&](std::string_view rest) {
    auto [line, below] = first_line(rest);
    if (!line.empty()) {
      require(as_filled_json(line).has_value(), "it is not valid JSON");
      bodies.push_back({std::move(line)});
    }
    return below;
  });
  return bodies;
}

/// The bodies of api openai, from any of the forms in which people keep prompts.
class prompt_file {
 public:
  prompt_file(std::string_view text, const std::string& name)
      : text_(text), is_inline_(looks_like_json(name)) {
    require_text(text);
    require(!boost::iends_with(name, ".yaml") && !boost::iends_with(name, ".yml"),
            "YAML is not read; save it as JSON, CSV or a prompt on each line");
    const std::string_view content = trimmed(text);
    if (looks_like_json(content) && without_json_separators(content).starts_with('{')) {
      read_objects();
    } else if (const json list =
                   json::parse(content.starts_with('[') ? content : "", nullptr, false);
               list.is_array()) {
      for (const json& each : parse_json(content)) {
        add({{each.is_string() ? "text" : "conversation", each}});
      }
    } else if (is_table(name)) {
      read_table();
    } else {
      read_lines();
    }
    require(!made_.bodies.empty(), "it holds no prompt");
    require(!made_.lacks_prompts || made_.unused.empty(),
            fmt::format("it is not clear which key holds the prompt; name it prompt, and not {}",
                        joined({made_.unused.begin(), made_.unused.end()}, " or ").substr(0, 200)));
    // A body of options alone is a template. Among others, or without any, it hides its prompt.
    require(strange_key_.empty() || (made_.bodies.size() == 1 && has_options_),
            fmt::format("it is not clear which key holds the prompt; if {} does, rename it prompt",
                        in_quotes(strange_key_)));
  }

  request_bodies bodies() && { return std::move(made_); }

 private:
  /// Whether it is the file's only record, and has placeholders.
  [[nodiscard]] bool is_template(const std::string& written) const {
    return written == trimmed(text_) &&
           (!json::accept(written) ||
            as_filled_json(written).value_or(json()) != parse_json(written));
  }

  /// `written` is the record as the user wrote it, if it may have placeholders.
  void add(json record, const std::string& written = "") {
    const record_bodies found =
        bodies_of(std::move(record), is_inline_ || is_template(written), made_.unused);
    const bool is_data = found.is_data || written.empty();
    for (const json& body : found.bodies) {
      require(made_.bodies.empty() || made_.lacks_prompts != has_prompt(body),
              "some records have a prompt, and some have none");
      made_.bodies.push_back({is_data ? dump_json(body) : written, is_data});
      made_.lacks_lengths |= !has_answer_length(body);
      made_.lacks_prompts |= !has_prompt(body);
      for (const auto& [key, value] : body.items()) {
        has_options_ |= is_option(key);
        if (!has_prompt(body) && !is_option(key) && (value.is_string() || value.is_structured())) {
          strange_key_ = key;
        }
      }
    }
  }

  void read_objects() {
    for_each_record(text_, without_json_separators(text_), [&](std::string_view rest) {
      const std::string written{first_json_object(rest)};
      auto record = json::accept(written) ? parse_json(written) : as_filled_json(written);
      require(record.has_value(), "it is not valid JSON");
      add(std::move(record).value_or(json()), written);
      return without_json_separators(rest.substr(written.size()));
    });
  }

  [[nodiscard]] bool is_table(const std::string& name) const {
    if (boost::iends_with(name, ".csv") || boost::iends_with(name, ".tsv")) {
      return true;
    }
    const std::vector<parsed_row> rows = first_csv_rows(text_, separator_of(text_));
    constexpr std::size_t most_titles = 4;
    for (std::size_t row = 0; row <= most_titles && row + 1 < rows.size(); ++row) {
      if (prompt_fields{rows[row].cells}[prompt_part::text] && (row == 0 || rows[row].width > 1) &&
          rows[row].width == rows[row + 1].width) {
        return true;
      }
    }
    return false;
  }

  void read_table() {
    const char separator = separator_of(text_);
    std::vector<std::string> header;
    for_each_record(text_, text_, [&](std::string_view rest) {
      const parsed_row row = first_csv_row(rest, separator);
      if (header.empty()) {
        // A title may stand above the header.
        const prompt_fields fields{row.cells};
        header =
            fields[prompt_part::text] || fields[prompt_part::prompt_length] ? row.cells : header;
      } else if (!row.cells.empty() && row.cells != header) {
        add_row(header, row.cells);
      }
      return row.below;
    });
    require(!header.empty(), "no column holds the prompts; name it prompt, in a row above them");
  }

  void add_row(const std::vector<std::string>& header, std::vector<std::string> cells) {
    require(cells.size() <= header.size(),
            "it has more cells than the header; put a prompt with a separator in double quotes");
    cells.resize(header.size());
    const auto text = prompt_fields{header}[prompt_part::text];
    json record = json::object();
    for (std::size_t column = 0; column < header.size(); ++column) {
      const json value = json::parse(cells[column], nullptr, false);
      const bool is_typed = is_option(header[column]) && (value.is_number() || value.is_boolean());
      // Under this key a prompt is data, so that the other columns are not sent with it.
      record[column == text ? "text_input" : header[column]] =
          is_typed ? value : json(cells[column]);
    }
    add(std::move(record));
  }

  void read_lines() {
    for_each_record(text_, text_, [&](std::string_view rest) {
      const auto [line, below] = first_line(rest);
      const std::string_view inside = without_json_separators(line);
      require(!looks_like_json(line) ||
                  !(inside.empty() || inside.starts_with('{') || inside.starts_with('"')),
              "it looks like JSON, but the file as a whole is not valid JSON");
      if (!line.empty()) {
        add({{"text", line}});
      }
      return below;
    });
  }

  std::string_view text_;
  bool is_inline_;
  request_bodies made_;
  std::string strange_key_;  ///< Of a body without a prompt.
  bool has_options_ = false;
};

}  // namespace

bool looks_like_json(std::string_view body) {
  body = trimmed(body);
  const std::string_view inside = trimmed(body.substr(std::min<std::size_t>(body.size(), 1)));
  return body.starts_with('[') ||
         (body.starts_with('{') &&
          (inside.starts_with('"') || inside.starts_with('}') || inside.starts_with('\'')));
}

std::string filled_body(const std::string& body, const command::placeholder_lookup& values) {
  if (!looks_like_json(body)) {
    return body.find('\0') == std::string::npos ? command::filled_in(body, values) : body;
  }
  return command::filled_in(body, [&](const std::string& name) {
    auto value = values(name);
    if (value) {
      const std::string quoted = dump_json(*value);
      value = quoted.substr(1, quoted.size() - 2);
    }
    return value;
  });
}

std::optional<json> as_filled_json(const std::string& body, const std::string& name,
                                   const std::string& value) {
  const auto any_value = [&](const std::string& each) -> std::optional<std::string> {
    if (trimmed(each).empty() || each.find_first_of("\":") != std::string::npos) {
      return std::nullopt;
    }
    return canonical_name(each) == name ? value : "0";
  };
  try {
    return parse_json(filled_body(body, any_value));
  } catch (const input_error&) {
    return std::nullopt;
  }
}

request_bodies read_request_bodies(const server_settings& settings) {
  if (!settings.request && settings.api == api_kind::plain) {
    return {};
  }
  const std::string request = settings.request.value_or("{}");
  try {
    const bool is_file = !looks_like_json(request);
    const std::string bytes = is_file ? read_input_file(request, most_request_bytes) : request;
    const std::string text = as_utf8(bytes);
    require(!trimmed(text).empty(), "it is empty");
    request_bodies made = settings.api == api_kind::plain ? request_bodies{plain_bodies(bytes)}
                                                          : prompt_file{text, request}.bodies();
    made.lacks_lengths &= !has_answer_length(parse_json(settings.request_options.value_or("{}")));
    made.checksum = is_file ? checksum_of(bytes) : "";
    return made;
  } catch (const input_error& error) {
    throw input_error(fmt::format("request: {}: {}", in_quotes(request), error.what()));
  }
}

}  // namespace cotenant::workloads::server
