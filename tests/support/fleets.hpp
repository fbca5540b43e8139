#pragma once

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

/// Words that every format has to keep as they are.
inline const std::vector<std::string> awkward_words{
    "a b", "$HOME", "$(id)", "`id`",        "100%",
    "%n",  "\"q\"", "it's",  "back\\slash", ";",
    "#",   "",      "no",    "two\nlines",  "\u00e9\u0085\U0001f600",
    "--"};

/// A workspace with stored profiles of an H200. They are quick to simulate.
struct with_fleet : workspace {
  with_fleet() {
    for (const std::string name : {"dgemm", "sgemm", "upload"}) {
      std::filesystem::copy(source_file("tests/data/mixes/" + name + ".profile"), path(name));
    }
  }

  static std::string member(const std::string& name, const std::string& profile,
                            const std::string& more) {
    return fmt::format("[[tenant]]\nname = '{}'\nprofile = '{}'\n{}\n", name, profile, more);
  }

  [[nodiscard]] outcome place(const std::string& fleet, const std::string& flags = "") const {
    write("fleet.toml", fleet);
    return run("place fleet.toml --quiet --overwrite --results r.jsonl " + flags);
  }

  [[nodiscard]] json placed(const std::string& fleet, const std::string& flags = "") const {
    const outcome result = place(fleet, "--format json " + flags);
    INFO(result.errors);
    REQUIRE(result.status == 0);
    return result.printed();
  }

  /// Places two servers on one GPU, in r.jsonl. Their names are awkward, and the first has awkward
  /// words and a secret. They run `./serve`.
  void place_awkward_fleet(const std::string& flags = "", const std::string& top = "") const {
    json command = {"./serve", "{port}", "key={secret:API_KEY}"};
    std::ranges::copy(awkward_words, std::back_inserter(command));
    write_profile("keyed", {{"command", command},
                            {"env", {"GREETING=$x %y 'z'", "API_KEY={secret:API_KEY}"}}});
    write_profile("plain", {{"command", {"./serve", "{port}"}}});
    static_cast<void>(placed(
        top + member("Ünï $(id) %i", "keyed", "rate = 100") + member("mps", "plain", "rate = 100"),
        flags));
  }

 private:
  /// The profile of `upload`, as that of a server with these settings.
  void write_profile(const std::string& name, json settings) const {
    settings.update({{"workload", "server"}, {"url", "http://127.0.0.1:{port}/"}});
    std::string text;
    for (const std::string& line : split(trimmed(read("upload")), '\n')) {
      json record = parse_json(line);
      if (record["type"] == "point") {
        record["tenants"][0]["settings"].update(settings);
      }
      text += dump_json(record) + '\n';
    }
    write(name, text);
  }
};

}  // namespace cotenant::testing
