#include "workloads/server/server_settings.hpp"

#include "model/settings/declare.hpp"
#include "model/support/json.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/shared_settings.hpp"

namespace cotenant::workloads::server {

namespace {

using namespace std::chrono_literals;

constexpr std::string_view needs_server = "workload server";

bool is_header_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
  });
}

struct header_line {
  static std::string parse(std::string_view text) {
    const auto colon = text.find(':');
    const std::string_view name = trimmed(text.substr(0, colon));
    require(colon != std::string_view::npos && is_header_name(name),
            "is not a name, a colon and a value");
    const std::string_view value = trimmed(text.substr(colon + 1));
    require(value.find_first_of(std::string_view{"\r\n\0", 3}) == std::string_view::npos,
            "has more than one line");
    return fmt::format("{}: {}", name, value);
  }
  static std::string text(const std::string& value) { return concealed_header(value); }
  static std::string shown(std::string_view text) { return concealed_header(text); }
  static std::string allowed() { return "'Name: value'"; }
};

struct json_object {
  static std::string parse(std::string_view text) {
    require(json::accept(text) && parse_json(text).is_object(), "is no JSON object");
    return std::string{text};
  }
  static std::string text(const std::string& value) { return value; }
  static std::string allowed() { return "a JSON object"; }
};

}  // namespace

std::string concealed_header(std::string_view header) {
  const auto colon = header.find(':');
  const std::string_view name = trimmed(header.substr(0, colon));
  if (canonical_name(header) == "none") {
    return std::string{header};
  }
  return colon != std::string_view::npos && is_header_name(name) ? fmt::format("{}: (hidden)", name)
                                                                 : "(hidden)";
}

std::vector<setting_spec> request_settings() {
  const auto streams = [](const model::settings& settings) {
    return settings.own<server_settings>().api == api_kind::openai;
  };
  const codec::or_word<codec::time_span> limit{"none", {1us, 1h}};
  return {
      declare(&server_settings::url,
              codec::or_word<command::http_url>{"none", {{"http://... or https://..."}}},
              {.name = "url",
               .default_text = "none",
               .help = "Where requests go. {port} and {rank} are filled in. Without a command, a "
                       "server that is already running is loaded.",
               .shape = setting_shape::text,
               .needs = needs_server,
               .effect = work_effect::changes,
               .decides_what_runs = true}),
      declare(
          &server_settings::request, codec::or_word<codec::free_text>{"none", {"a file, or JSON"}},
          {.name = "request",
           .default_text = "none",
           .help = "The body to POST, or a file of bodies or prompts that are sent in turn. {NAME} "
                   "takes a column of the trace. Without it, api plain sends GET.",
           .shape = setting_shape::text,
           .needs = needs_server,
           .effect = work_effect::changes,
           .decides_what_runs = true}),
      declare(
          &server_settings::api, codec::choice<api_kind>{},
          {.name = "api",
           .default_text = "plain",
           .help =
               "openai streams completions, chat completions or responses, and times their tokens.",
           .needs = needs_server,
           .effect = work_effect::changes}),
      declare(&server_settings::request_options, codec::or_word<json_object>{"none", {}},
              {.name = "request-options",
               .default_text = "none",
               .help = "Keys for every body, such as the model to send a dataset's prompts to. "
                       "They replace the body's own.",
               .shape = setting_shape::text,
               .needs = "api openai",
               .applies = streams,
               .effect = work_effect::changes,
               .decides_what_runs = true}),
      declare_repeated(
          &server_settings::headers, header_line{},
          {.name = "header",
           .default_text = "none",
           .help = "A header for every request. Repeatable. Its value is never saved or shown.",
           .needs = needs_server,
           .shown = shown_when::never,
           .conceal = concealed_header}),
      declare_inflight(&server_settings::inflight,
                       [](const model::settings& settings) { return !settings.paced(); }),
      declare(&server_settings::max_inflight, codec::integer{1, 16'384},
              {.name = "max-inflight",
               .default_text = "1024",
               .help = "The most requests that an open loop has out at one replica. Further "
                       "arrivals wait, which counts in their latency.",
               .needs = "a server at a rate",
               .applies = [](const model::settings& settings) { return settings.paced(); }}),
      declare(&server_settings::request_timeout,
              codec::or_word<codec::time_span>{"auto", {1ms, 24h}},
              {.name = "request-timeout",
               .default_text = "auto",
               .help = "A request that takes longer counts as timed out. auto is timeout if that "
                       "is given, and otherwise 60s.",
               .needs = needs_server}),
      declare(&settings::slo_first_token, limit,
              {.name = "slo-first-token",
               .default_text = "none",
               .help = "A target for the p99 of the time to the first token.",
               .needs = "api openai",
               .applies = streams,
               .changes_live = true}),
      declare(&settings::slo_token_gap, limit,
              {.name = "slo-token-gap",
               .default_text = "none",
               .help = "A target for the p99 of the gaps between tokens.",
               .needs = "api openai",
               .applies = streams,
               .changes_live = true}),
      declare(
          &settings::slo_tokens_per_s, codec::or_word<codec::real_number>{"none", {0.01, 1e9}},
          {.name = "slo-tokens-per-s",
           .default_text = "none",
           .help =
               "The fewest tokens a second that the tenant is to generate, over all its requests.",
           .needs = "api openai",
           .applies = streams,
           .changes_live = true})};
}

}  // namespace cotenant::workloads::server
