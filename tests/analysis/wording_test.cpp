#include "analysis/report/wording/wording.hpp"

#include <array>
#include <set>
#include <string>

#include "analysis/report/report.hpp"
#include "analysis/report/sections/sections.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::testing {
namespace {

using workloads::advice_kind;

TEST_CASE("every advice is whole sentences, and each flag in it exists") {
  const std::set<std::string> options{"no-probe", "trace"};
  for (int kind = 0; kind <= static_cast<int>(advice_kind::help_stage); ++kind) {
    const std::string text = analysis::advice_text(
        std::array{workloads::proposing(static_cast<advice_kind>(kind), "procs", "2")});
    INFO(text);
    CHECK((text.ends_with('.') && std::isupper(text.front()) != 0));
    for (std::size_t at = text.find("--"); at != std::string::npos; at = text.find("--", at + 2)) {
      const std::string name = text.substr(at + 2, text.find_first_of(" ,.", at) - at - 2);
      CHECK((options.contains(name) || workloads::find_setting(name) != nullptr));
    }
  }
}

TEST_CASE("advice names its options as flags") {
  const std::vector<setting_changes> options{{{"sharing", "mps"}, {"hw-queues", "4"}},
                                             {{"sharing", "threads"}}};
  CHECK(analysis::advice_text(std::array{workloads::advice{advice_kind::try_either, options}}) ==
        "Try --sharing mps --hw-queues 4, or --sharing threads.");
  CHECK(
      analysis::advice_text(std::array{workloads::advice{advice_kind::less_arithmetic, {}, {0.8}}})
          .starts_with("Sharing can add about 25% at most;"));
}

TEST_CASE("every caution has words") {
  for (int kind = 0; kind <= static_cast<int>(caution_kind::masked_streams_have_queues); ++kind) {
    CHECK(!analysis::text_of(caution{static_cast<caution_kind>(kind)}).empty());
  }
}

TEST_CASE("a caution that several tenants share is said once, with their names") {
  const model::scenario scenario =
      plan_from("--tenant name=a --tenant name=b --tenant name=c").points.front().scenario;
  const caution rounded{caution_kind::units_differ, {5, 6}};
  const std::vector<analysis::point_caution> cautions{
      {{caution_kind::one_trial}, std::nullopt}, {rounded, 0}, {rounded, 2}};
  CHECK(analysis::caution_sentences(cautions, scenario) ==
        std::vector<std::string>{"One trial gives no interval. Use --repeats 3 or more.",
                                 "a and c: Asked for 5 compute units per worker; granted 6."});
}

}  // namespace
}  // namespace cotenant::testing
