#include "launcher/planning/secrets/secret_spotting.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <re2/re2.h>

namespace cotenant::launcher {

namespace {

using re2::StringPiece;

/// "--api-key" and "apiKey" are both API_KEY.
std::string variable_name(std::string name) {
  static const RE2 hump{"([a-z])([A-Z])"};
  static const RE2 separators{"[^A-Za-z0-9]+", RE2::Latin1};
  RE2::GlobalReplace(&name, hump, R"(\1_\2)");
  RE2::GlobalReplace(&name, separators, "_");
  return boost::to_upper_copy(name.erase(0, name.starts_with('_') ? 1 : 0));
}

/// `written` is the name as it stands in the text.
bool is_secret(const std::string& written, StringPiece value) {
  static const RE2 no_secret{
      R"((?i:true|false|yes|no|on|off|none|auto|[01]?)|\(hidden\)|\$[A-Z_]+|\$\{\w+\})"
      R"(|(\.\.?|~|/[a-z]+)/.*|\S*\.(pem|key|crt|json|txt|py|sh))"};
  static const RE2 about_a_secret{
      ".*_(FILE|PATH|DIR|NAME|ID|URL|ENV|VAR|TYPE|LEN|LENGTH|TTL|TIMEOUT)|(.*_)?FIRST_TOKEN"};
  static const RE2 surely{
      R"(.*(PASSWORD|PASSWD|PASSPHRASE|SECRET|(API|ACCESS|PRIVATE|LICENSE|MASTER)_?KEYS?)"
      R"(|(API|ACCESS|AUTH|HF|HUB|GITHUB|SESSION|REFRESH|BEARER)_?TOKEN)(_.*|\d*))"
      R"(|(.*_)?(AUTHORIZATION|BEARER|COOKIE|CREDENTIALS?|JWT))"};
  static const RE2 perhaps{
      R"((.*TOKEN|(.*_)?(KEY|PASS|PWD?|AUTH|SIG|SIGNATURE|PAT|CREDS?))(_?\d+)?)"};
  // Models and datasets have tokens, keys and passes of their own.
  static const RE2 ordinary_value{R"([\d.]{1,7}(ms|s)?|<.*>|\[.*\])"};
  static const RE2 ordinary_word{R"([a-z_.]{1,20}\d?)"};
  static const RE2 of_ordinary_words{
      R"(.*_KEY|.*(PER|EOS|BOS|PAD|STOP|INITIALIZER|PLACEHOLDER)_TOKEN)"};
  const std::string name = variable_name(written);
  if (RE2::FullMatch(value, no_secret) || RE2::FullMatch(name, about_a_secret)) {
    return false;
  }
  const bool is_word = name != written && RE2::FullMatch(name, of_ordinary_words) &&
                       RE2::FullMatch(value, ordinary_word);
  return RE2::FullMatch(name, surely) ||
         (RE2::FullMatch(name, perhaps) && !RE2::FullMatch(value, ordinary_value) && !is_word);
}

/// Names of models and runs have words or few digits in them, and revisions have no capitals.
bool has_form_of_key(StringPiece word, bool is_in_url) {
  static const RE2 issued{
      R"((hf_|gh[pousr]_|gsk_|r8_|AKIA|ASIA)[A-Za-z0-9]{16,}|eyJ[\w-]+\.[\w.-]+)"
      R"(|(sk-|github_pat_|glpat-|xox[abp]-|nvapi-|AIza)[\w-]{16,})"};
  static const RE2 long_run{"[A-Za-z0-9]{20}"};
  static const RE2 digit_runs{R"(\d[A-Za-z]+\d+[A-Za-z]+\d)"};
  static const RE2 both_cases{"[a-z].*[A-Z]|[A-Z].*[a-z]"};
  static const RE2 with_word{"[a-z]{7}"};
  return RE2::FullMatch(word, issued) ||
         (RE2::PartialMatch(word, long_run) && RE2::PartialMatch(word, both_cases) &&
          !RE2::PartialMatch(word, with_word) &&
          (is_in_url || RE2::PartialMatch(word, digit_runs)));
}

/// Calls `found` with the two groups of each match. The next match may begin in the second group.
template <class Found>
void for_each_match(const std::string& text, const RE2& form, Found found) {
  std::array<StringPiece, 3> groups;
  for (std::size_t from = 0; from < text.size() && form.Match(text, from, text.size(),
                                                              RE2::UNANCHORED, groups.data(), 3);) {
    found(std::string{groups[1]}, groups[2]);
    from = static_cast<std::size_t>(groups[2].data() - text.data()) +
           (groups[1].empty() ? groups[2].size() : 0);
  }
}

}  // namespace

std::vector<secret_spot> secrets_in(const std::string& text, const std::string& flag) {
  std::vector<secret_spot> spots;
  const auto add = [&](std::string name, StringPiece value) {
    const auto start = static_cast<std::size_t>(value.data() - text.data());
    if (std::ranges::none_of(spots, [&](const secret_spot& other) {
          return start < other.start + other.length && other.start < start + value.size();
        })) {
      spots.push_back({start, value.size(), std::move(name)});
    }
  };
  const auto add_by_name = [&](const std::string& name, StringPiece value) {
    if (is_secret(name, value)) {
      add(variable_name(name), value);
    }
  };

  // Where the value is the rest of a word, it may hold any character.
  static const RE2 is_flag{R"(--?[\w.-]+)"};
  static const RE2 assignment{R"((?s)([\w.-]+)=(.+))", RE2::Latin1};
  static const RE2 login{R"(([^:\s]+):(.+))", RE2::Latin1};
  std::string name;
  StringPiece value;
  if (RE2::FullMatch(flag, is_flag) && !text.starts_with("--")) {
    add_by_name(flag, text);
  }
  // Among other words, only a flag's value or a variable's is sure to be all of the rest.
  if ((flag == "--env" || text.starts_with('-') ||
       text.find_first_of(" \n,") == std::string::npos) &&
      RE2::FullMatch(text, assignment, &name, &value)) {
    add_by_name(name, value);
  }
  if ((flag == "-u" || flag == "--user") && RE2::FullMatch(text, login, &name, &value)) {
    add_by_name("password", value);
  }

  static const std::array<RE2, 8> named_values{{
      {R"re(([\w.-]+)\\?"\s*:\s*\\?"((?:[^"\\]|\\[^"])+))re", RE2::Latin1},
      {R"re(([\w.-]+)(?:=| +|'\s*:\s*)'([^']+)')re", RE2::Latin1},
      {R"re(([\w.-]+)(?:=| +)"([^"]+)")re", RE2::Latin1},
      {R"re((?i)(authorization|cookie) *: *(?:(?:bearer|basic|token) +)?([^"'\\\n,]+))re",
       RE2::Latin1},
      {R"re(([\w.-]+)=([^\s&,;"'\\]+))re", RE2::Latin1},
      {R"re((?:^|[\s,])(--?[a-z][\w.-]{2,})(?:[ ,]|\\\n)+([^\s,;"'\\-][^\s,;"'\\]*))re",
       RE2::Latin1},
      {R"re((\w+[-_][\w-]+): *([^\s,;"'\\]+))re", RE2::Latin1},
      {R"re((Bearer) +([^\s,;"'\\]+))re", RE2::Latin1},
  }};
  for (const RE2& form : named_values) {
    for_each_match(text, form, add_by_name);
  }

  static const RE2 in_url{R"((?:://[^/\s:@]*:|https?://)()([^/\s]+)@)", RE2::Latin1};
  for_each_match(text, in_url,
                 [&](auto /*name*/, StringPiece password) { add_by_name("password", password); });
  static const RE2 words{R"(()([\w.-]{16,}))", RE2::Latin1};
  const bool is_url = text.find("://") != std::string::npos;
  const bool is_path = text.find('/') != std::string::npos && !is_url &&
                       text.find_first_of(" {") == std::string::npos;
  for_each_match(text, words, [&](auto /*name*/, StringPiece word) {
    if (!is_path && has_form_of_key(word, is_url)) {
      add("KEY", word);
    }
  });
  std::ranges::sort(spots, {}, &secret_spot::start);
  return spots;
}

}  // namespace cotenant::launcher
