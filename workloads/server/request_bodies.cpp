#include "workloads/server/request_bodies.hpp"

#include <fmt/format.h>

#include "model/support/checksum.hpp"
#include "model/support/input_file.hpp"
#include "model/support/json.hpp"
#include "workloads/command/placeholders.hpp"

namespace cotenant::workloads::server {

namespace {

constexpr std::size_t most_request_bytes = 256 << 20;

/// Null unless it is JSON once its placeholders are filled.
std::optional<json> as_filled_json(std::string_view body) {
  const auto any_value = [](const std::string& name) {
    return !trimmed(name).empty() && name.find_first_of("\":") == std::string::npos
               ? std::optional<std::string>{"0"}
               : std::nullopt;
  };
  try {
    return parse_json(command::filled_in(body, any_value));
  } catch (const input_error&) {
    return std::nullopt;
  }
}

void check_body(std::string_view body, api_kind api, const std::string& which) {
  const auto parsed = as_filled_json(body);
  require(parsed.has_value(), which + " is not valid JSON");
  require(api != api_kind::openai || (parsed && parsed->is_object()),
          which + " is no JSON object, which api openai needs");
}

std::vector<std::string> bodies_in(std::string bytes, api_kind api) {
  const std::string text = as_utf8(bytes);
  require(!trimmed(text).empty(), "it is empty");
  if (!looks_like_json(text) && api == api_kind::plain) {
    return {std::move(bytes)};
  }
  std::vector<std::string> lines = split(text, '\n');
  // One document may take many lines, but then its first is no document.
  if (!as_filled_json(*std::ranges::find_if_not(lines, &std::string::empty))) {
    check_body(text, api, "it");
    return {std::string{trimmed(text)}};
  }
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!lines[index].empty()) {
      check_body(lines[index], api, fmt::format("line {}", index + 1));
    }
  }
  std::erase(lines, "");
  return lines;
}

}  // namespace

bool looks_like_json(std::string_view body) {
  body = trimmed(body);
  const std::string_view inside = trimmed(body.substr(std::min<std::size_t>(body.size(), 1)));
  return body.starts_with('[') ||
         (body.starts_with('{') &&
          (inside.starts_with('"') || inside.starts_with('}') || inside.starts_with('\'')));
}

request_bodies read_request_bodies(const server_settings& settings) {
  if (!settings.request) {
    return {};
  }
  try {
    if (looks_like_json(*settings.request)) {
      return {.texts = bodies_in(*settings.request, settings.api)};
    }
    const std::string bytes = read_input_file(*settings.request, most_request_bytes);
    return {.texts = bodies_in(bytes, settings.api), .checksum = checksum_of(bytes)};
  } catch (const input_error& error) {
    throw input_error(fmt::format("request: {}: {}", in_quotes(*settings.request), error.what()));
  }
}

}  // namespace cotenant::workloads::server
