#include "workloads/server/driver/request_maker.hpp"

#include <charconv>

#include "model/settings/codecs.hpp"
#include "model/support/json.hpp"
#include "workloads/server/request_bodies.hpp"

namespace cotenant::workloads::server {

namespace {

// As the Azure, Mooncake and BurstGPT traces, and OpenAI's API, name them.
constexpr auto prompt_lengths =
    names("ContextTokens", "input_length", "Request tokens", "prompt_tokens", "input_tokens");
constexpr auto answer_lengths = names("GeneratedTokens", "output_length", "Response tokens",
                                      "completion_tokens", "output_tokens", "max_tokens");

constexpr std::string_view usual_prompt = "Write a long story about a lighthouse keeper.";
constexpr int usual_answer_tokens = 64;

std::string inside_json_string(const std::string& text) {
  const std::string quoted = dump_json(text);
  return quoted.substr(1, quoted.size() - 2);
}

// Both kinds of prompt are random, so that no prefix cache serves them.

std::vector<int> random_tokens(std::int64_t count, std::mt19937_64& random) {
  // Above the special and byte tokens of common vocabularies, and within the smallest.
  std::uniform_int_distribution<int> ordinary{300, 499};
  std::vector<int> tokens(static_cast<std::size_t>(count));
  std::ranges::generate(tokens, [&] { return ordinary(random); });
  return tokens;
}

/// Each is one token in common vocabularies.
std::string random_words(std::int64_t count, std::mt19937_64& random) {
  constexpr auto words = names("time", "year", "day", "way", "man", "world", "life", "hand", "part",
                               "place", "work", "week", "case", "point", "home", "water");
  std::string text;
  for (; count > 0; --count) {
    text.append(text.empty() ? "" : " ").append(words.at(random() % words.size()));
  }
  return text;
}

}  // namespace

request_maker::request_maker(const driver_site& site)
    : own_(site.settings.own<server_settings>()),
      placeholders_(command::placeholders_of(site.settings, site.contract.rank,
                                             site.variables.at(port_variable))),
      random_(site.contract.seed + static_cast<std::uint64_t>(site.contract.rank)) {
  request_bodies bodies = read_request_bodies(own_);
  if (bodies.checksum && bodies.checksum != site.settings.inputs.checksums.at("request")) {
    throw std::runtime_error("the file of requests has changed since the run began");
  }
  bodies_ = std::move(bodies.texts);
  if (bodies_.empty() && own_.api == api_kind::openai) {
    bodies_ = {"{}"};
  }
  // Replicas start at different places, as they would behind a load balancer.
  next_body_ = bodies_.size() * static_cast<std::size_t>(site.contract.rank) /
               static_cast<std::size_t>(site.contract.procs);
  if (!site.contract.trace.empty()) {
    trace_.emplace(site.contract.trace);
    return;
  }
  for (std::size_t body = 0; body < std::max<std::size_t>(bodies_.size(), 1); ++body) {
    fixed_.push_back(build(body, 0));
  }
}

std::optional<std::string> request_maker::cell(const std::string& column, std::uint64_t row) const {
  const auto index = trace_ ? trace_->column(column) : std::nullopt;
  return trace_ && index ? std::optional<std::string>{trace_->cell(row, *index)} : std::nullopt;
}

std::optional<std::int64_t> request_maker::length(std::span<const std::string_view> columns,
                                                  std::uint64_t row) const {
  for (const std::string_view column : columns) {
    if (const auto text = cell(std::string{column}, row)) {
      return std::max(codec::parse_as(fmt::format("the trace's column {}", column),
                                      codec::integer{0, 10'000'000}, *text),
                      1);
    }
  }
  return std::nullopt;
}

void request_maker::complete_for_openai(json& body, std::uint64_t row) {
  const std::string url = own_.url.value_or("");
  const bool chats = body.contains("messages") || url.find("/chat/") != std::string::npos;
  const char* const key = chats ? "messages" : "prompt";
  if (!body.contains(key)) {
    const auto tokens = length(prompt_lengths, row);
    json prompt = cell("prompt", row).value_or(std::string{usual_prompt});
    if (tokens && !cell("prompt", row)) {
      prompt = chats ? json(random_words(*tokens, random_)) : json(random_tokens(*tokens, random_));
    }
    body[key] = chats ? json::array({{{"role", "user"}, {"content", prompt}}}) : prompt;
  }
  if (!body.contains("max_tokens") && !body.contains("max_completion_tokens")) {
    const auto tokens = length(answer_lengths, row);
    body["max_tokens"] = tokens.value_or(usual_answer_tokens);
    if (tokens && !body.contains("ignore_eos")) {
      body["ignore_eos"] = true;
    }
  }
  body["stream"] = true;
  if (!body.contains("stream_options")) {
    body["stream_options"] = {{"include_usage", true}};
  }
}

http_request request_maker::build(std::size_t body, std::uint64_t row) {
  const auto value_of = [&](const std::string& name) {
    const auto own = placeholders_(name);
    return own ? own : cell(name, row);
  };
  http_request request{.url =
                           command::filled_in(own_.url.value_or(""), [&](const std::string& name) {
                             const auto own = placeholders_(name);
                             const auto field = own ? std::nullopt : cell(name, row);
                             return field ? http_client::escaped(*field) : own;
                           })};
  if (bodies_.empty()) {
    return request;
  }
  std::string text = bodies_[body];
  if (looks_like_json(text)) {
    text = command::filled_in(text, [&](const std::string& name) {
      const auto value = value_of(name);
      return value ? std::optional{inside_json_string(*value)} : std::nullopt;
    });
  } else if (text.find('\0') == std::string::npos) {
    text = command::filled_in(text, value_of);
  }
  if (own_.api == api_kind::openai) {
    json object = parse_json(text);
    complete_for_openai(object, row);
    text = dump_json(object);
  }
  request.body = std::make_shared<const std::string>(std::move(text));
  return request;
}

http_request request_maker::make(std::uint64_t row) {
  if (!trace_) {
    return fixed_[next_body_++ % fixed_.size()];
  }
  try {
    return build(row % trace_->size() % std::max<std::size_t>(bodies_.size(), 1), row);
  } catch (const input_error& error) {
    throw std::runtime_error(fmt::format("no request can be made of the trace's arrival {}: {}",
                                         (row % trace_->size()) + 1, error.what()));
  }
}

}  // namespace cotenant::workloads::server
