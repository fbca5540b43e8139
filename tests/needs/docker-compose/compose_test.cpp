#include <boost/algorithm/string/replace.hpp>

#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(with_fleet, "Compose accepts the file, and reads every word as it was") {
  const bool under_mps = GENERATE(true, false);
  place_awkward_fleet("", under_mps ? "sharing = 'mps'\n" : "sharing = 'processes'\n");
  REQUIRE(run("export r.jsonl --to compose --dir d --image mps=other:1").status == 0);
  CHECK_THAT(shell("docker-compose -f d/compose.yaml config").errors, contains("API_KEY"));
  const outcome checked = shell("API_KEY=k docker-compose -f d/compose.yaml config --format json");
  INFO(checked.errors);
  REQUIRE(checked.status == 0);
  // Compose prints a literal $ twice.
  const json services = parse_json(boost::replace_all_copy(checked.output, "$$", "$"))["services"];
  std::vector<std::string> words{"./serve", "8000", "key=k"};
  words.insert(words.end(), awkward_words.begin(), awkward_words.end());
  const json& first = services.at("gpu1-n-id-i");
  CHECK(first[under_mps ? "command" : "entrypoint"] == json(words));
  CHECK(
      (first["environment"]["GREETING"] == "$x %y 'z'" && first["environment"]["API_KEY"] == "k"));
  CHECK(first.contains("depends_on") == under_mps);
  CHECK(services.at("gpu1-mps-2")["image"] == "other:1");
}

}  // namespace
}  // namespace cotenant::testing
