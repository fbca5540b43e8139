#include "workloads/server/driver/llm_requests.hpp"

#include <algorithm>
#include <bit>
#include <cctype>

#include <boost/container_hash/hash.hpp>

#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/server/prompt_records.hpp"

namespace cotenant::workloads::server {

namespace {

constexpr int usual_answer_tokens = 64;

/// Each is one token in common vocabularies.
std::string as_words(const std::vector<std::uint64_t>& draws) {
  constexpr auto words = names("time", "year", "day", "way", "man", "world", "life", "hand", "part",
                               "place", "work", "week", "case", "point", "home", "water", "room",
                               "story", "fact", "month", "book", "word", "side", "head", "house",
                               "power", "game", "line", "city", "name", "team", "door");
  std::string text;
  for (const std::uint64_t draw : draws) {
    text.append(text.empty() ? "" : " ").append(words.at(draw % words.size()));
  }
  return text;
}

/// They lie above the special and byte tokens of common vocabularies, and within the smallest.
std::vector<std::uint64_t> as_ids(std::vector<std::uint64_t> draws) {
  for (std::uint64_t& draw : draws) {
    draw = 300 + (draw % 200);
  }
  return draws;
}

/// The text of a prompt, of a message's content, or of a list of either.
// NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
std::string text_in(const json& part) {
  if (part.is_object()) {
    return text_in(part.value("content", part.value("text", json())));
  }
  std::vector<std::string> pieces;
  for (const json& each : part.is_array() ? part : json::array()) {
    pieces.push_back(text_in(each));
  }
  return part.is_string() ? part.get<std::string>() : joined(pieces, "\n\n");
}

/// No tokenizer makes fewer tokens than there are words.
std::uint64_t least_tokens_in(const json& prompt) {
  if (prompt.is_array() && !prompt.empty() && prompt[0].is_number()) {
    return prompt.size();
  }
  std::uint64_t words = 0;
  bool in_word = false;
  for (const char c : text_in(prompt)) {
    const bool is_letter = std::isspace(static_cast<unsigned char>(c)) == 0;
    words += !std::exchange(in_word, is_letter) && is_letter ? 1 : 0;
  }
  return words;
}

/// Null if it has none of them.
json take_any(json& body, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (json value = body.value(key, json()); body.erase(key) != 0) {
      return value;
    }
  }
  return {};
}

std::uint64_t count_in(const json& body, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const json value = body.value(key, json()); value.is_number_integer() && value > 0) {
      return value;
    }
  }
  return 0;
}

}  // namespace

llm_requests::llm_requests(const std::string& url) {
  const std::string path = url.substr(0, url.find('?')) + '/';
  for (const auto& [part, kind] :
       {std::pair{"/completions/", endpoint::completions},
        std::pair{"/responses/", endpoint::responses}, std::pair{"/chat/", endpoint::chat}}) {
    endpoint_ = path.find(part) != std::string::npos ? kind : endpoint_;
  }
}

std::vector<std::uint64_t> llm_requests::draws_for(const json& body, std::uint64_t pass) {
  constexpr std::size_t usual_block = 512;
  std::vector<std::uint64_t> draws(body.at("input_length").get<std::size_t>());
  const json ids = body.value("hash_ids", json::array());
  // Some traces have smaller blocks, and then more ids than usual ones would need.
  const std::size_t block = std::min(
      usual_block, std::bit_ceil(((draws.size() - 1) / std::max<std::size_t>(ids.size(), 1)) + 1));
  for (std::size_t first = 0; first < draws.size(); first += block) {
    std::size_t seed = first / block < ids.size() ? salt_ : random_();
    boost::hash_combine(seed, pass);
    boost::hash_combine(seed, first / block < ids.size() ? dump_json(ids[first / block]) : "");
    std::generate_n(draws.begin() + static_cast<std::ptrdiff_t>(first),
                    std::min(block, draws.size() - first), std::mt19937_64{seed});
  }
  return draws;
}

void llm_requests::add_prompt(json& body, std::uint64_t pass) {
  if (!has_prompt(body)) {
    std::vector<std::uint64_t> draws(8);
    std::ranges::generate(draws, std::ref(random_));
    body["prompt"] = as_words(draws) + ". Write a long story with these words.";
  } else if (body.contains("input_length")) {
    const auto draws = draws_for(body, pass);
    const bool as_tokens = uses_ids_ && endpoint_ <= endpoint::completions;
    has_sent_ids_ |= as_tokens;
    body["prompt"] = as_tokens ? json(as_ids(draws)) : json(as_words(draws));
    body.erase("input_length");
    body.erase("hash_ids");
  }
}

void llm_requests::fit_prompt(json& body) const {
  if (endpoint_ == endpoint::unknown) {
    return;
  }
  json prompt = take_any(body, {"messages", "input", "prompt"});
  const bool is_conversation = prompt.is_array() && !prompt.empty() && prompt[0].is_object();
  if (endpoint_ == endpoint::completions) {
    body["prompt"] = is_conversation ? json(text_in(prompt)) : std::move(prompt);
  } else if (endpoint_ == endpoint::responses) {
    body["input"] = std::move(prompt);
  } else {
    body["messages"] = is_conversation
                           ? std::move(prompt)
                           : json::array({{{"role", "user"}, {"content", std::move(prompt)}}});
  }
}

asked_lengths llm_requests::complete(json& body, std::uint64_t pass) {
  add_prompt(body, pass);
  fit_prompt(body);
  if (!has_answer_length(body)) {
    body["max_tokens"] = usual_answer_tokens;
  }
  const auto limits = {"max_completion_tokens", "max_output_tokens", "max_tokens"};
  const json prompt = body.value("messages", body.value("input", body.value("prompt", json())));
  // Several prompts in one request each get their answers.
  const std::size_t prompts =
      prompt.is_array() && !prompt.empty() && (prompt[0].is_string() || prompt[0].is_array())
          ? prompt.size()
          : 1;
  const std::uint64_t tokens =
      count_in(body, limits) * std::max<std::uint64_t>(count_in(body, {"n"}), 1) * prompts;
  const bool is_exact = body.value("ignore_eos", json()) == true && !body.contains("stop");

  body["stream"] = true;
  if (endpoint_ == endpoint::responses) {
    json limit = take_any(body, limits);
    body["max_output_tokens"] = std::move(limit);
  } else {
    body.emplace("stream_options", json{{"include_usage", true}});
    if (json limit = take_any(body, {"max_output_tokens"}); !limit.is_null()) {
      body["max_tokens"] = std::move(limit);
    }
  }
  return {least_tokens_in(prompt), is_exact ? tokens : 0, tokens};
}

}  // namespace cotenant::workloads::server
