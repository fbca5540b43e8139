// `launcher place` on the stored profiles of an H200.

#include <boost/algorithm/string/replace.hpp>

#include "analysis/lists.hpp"
#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

const std::string priced = "[[gpu]]\nname = 'H200'\nprice = 3.5\n";
const std::string light = "rate = 50\nslo-p99 = '50ms'\n";

/// The replicas of a tenant, each with the number of its GPU.
std::vector<json> replicas_of(const json& report, const std::string& tenant) {
  std::vector<json> found;
  for (const json& gpu : report["placement"]["gpus"]) {
    for (const json& each : gpu["replicas"]) {
      if (each["tenant"] == tenant) {
        found.emplace_back(each)["gpu"] = gpu["number"];
      }
    }
  }
  return found;
}

TEST_CASE_METHOD(with_fleet, "a placement leads with the decision, and is reported again") {
  const json report = placed(priced + member("a", "dgemm", light) + member("b", "upload", light));
  const json& decided = report["placement"];
  CHECK((decided["gpu_count"] == 1 && decided["dedicated_gpu_count"] == 2));
  CHECK((decided["cost"] == 3.5 && decided["lower_bound"] == 1 && decided["unplaced"].empty()));
  CHECK(decided["gpus"][0]["verified"] == false);
  const json& point = report["points"][decided["gpus"][0]["point"].get<std::size_t>()];
  for (const json& each : point["tenants"]) {
    CHECK((each["predicted"] == true && each["p99_range"][1] <= 50));
  }
  CHECK_THAT(report["conclusions"].dump(), contains("2 tenants are placed on 1 GPU (H200).") &&
                                               contains("would take 2") &&
                                               contains("saves 3.50 an hour (50%)"));
  CHECK(run_json("report r.jsonl") == report);
  for (const std::string format : {"table", "markdown", "csv", "latex", "html"}) {
    CHECK_THAT(run("report r.jsonl --format " + format).output, contains("predicted"));
  }
}

TEST_CASE_METHOD(with_fleet, "a service breaks at the rate that the report gives") {
  const double rate = replicas_of(placed(member("a", "dgemm", "rate = 50\nslo-p99 = '15ms'")), "a")
                          .at(0)["service_breaking_rate"];
  const json points = run(fmt::format("predict --format json --profile dgemm --rate {},{}",
                                      0.85 * rate, 1.15 * rate))
                          .printed()["points"];
  CHECK((points[0]["latency_ms"]["p99"] < 15 && points[1]["latency_ms"]["p99"] > 15));
}

TEST_CASE_METHOD(with_fleet, "headroom and spreading raise what each replica has to bear") {
  const json report = placed("headroom = '20%'\n" + member("a", "upload", light + "spread = true") +
                             member("b", "upload", light + "apart-from = 'a'") +
                             member("c", "upload", light + "alone = true"));
  CHECK(report["placement"]["gpu_count"] == 4);
  CHECK(report["placement"]["lower_bound"] == 4);
  const auto spread = replicas_of(report, "a");
  REQUIRE(spread.size() == 2);
  CHECK(spread[0]["gpu"] != spread[1]["gpu"]);
  CHECK((spread[0]["rate"] == 60 && spread[0]["usual_rate"] == 25));
}

TEST_CASE_METHOD(with_fleet, "a rate beyond one GPU is divided, and so is a trace") {
  const auto replicas =
      replicas_of(placed(member("a", "dgemm", "rate = 900\nslo-p99 = '40ms'")), "a");
  CHECK(replicas.size() >= 3);  // a GPU serves 390 a second
  CHECK(analysis::sum_of(replicas, [](const json& each) { return each["rate"].get<double>(); }) ==
        Approx(900));

  std::string trace = "time_ms\n";
  for (int row = 0; row < 4000; ++row) {
    trace += fmt::format("{}\n", row < 2000 ? 10 * row : 18'000 + row);
  }
  write("t.csv", trace);
  // Its mean of 180 a second fits one GPU, and its last two seconds do not.
  CHECK(placed(member("a", "dgemm",
                      "replay = 't.csv'\nslo-p99 = '40ms'"))["placement"]["gpu_count"] >= 3);
  CHECK(placed("duration = '22s'\n" +
               member("a", "dgemm",
                      "replay = 't.csv'\nslo-p99 = '40ms'"))["placement"]["gpu_count"] >= 3);
}

TEST_CASE_METHOD(with_fleet, "batch work takes what is left, and memory is capped under MPS") {
  const json report = placed("sharing = 'mps'\n" + member("a", "upload", light) +
                             member("b", "sgemm", "memory-limit = '4GiB'"));
  REQUIRE(report["placement"]["gpu_count"] == 1);
  CHECK(report["placement"]["gpus"][0]["sharing"] == "mps");
  CHECK(replicas_of(report, "b").at(0)["rate"].is_null());
  CHECK(report["points"][0]["tenants"][1]["qps"] > 80);
  CHECK(replicas_of(report, "b").at(0)["settings"]["memory-limit"] == "4GiB");
  CHECK(replicas_of(report, "a").at(0)["settings"]["memory-limit"] != "none");

  const std::string large = light + "memory-limit = '100GiB'";
  CHECK(placed(member("a", "upload", large) +
               member("b", "upload", large))["placement"]["gpu_count"] == 2);
}

TEST_CASE_METHOD(with_fleet, "--from keeps what runs where it is") {
  const std::string pair =
      member("a", "upload", light + "alone = true") + member("b", "upload", light);
  const json first = placed(pair);
  std::filesystem::rename(path("r.jsonl"), path("old.jsonl"));
  const json second = placed(priced + member("new", "upload", light) + pair, "--from old.jsonl");
  CHECK((second["placement"]["moved_replicas"] == 0 && second["placement"]["gpu_count"] == 2));
  for (const std::string name : {"a", "b"}) {
    CHECK(replicas_of(first, name).at(0)["gpu"] == replicas_of(second, name).at(0)["gpu"]);
  }
  CHECK(run("place fleet.toml --from old.jsonl --results old.jsonl --overwrite").status == 2);
  CHECK(run("place fleet.toml --results upload --overwrite").status == 2);
  CHECK_THAT(run("place fleet.toml --from upload").errors, contains("holds no placement"));
}

TEST_CASE_METHOD(with_fleet, "what has no place is named with its reason, and exits with 3") {
  const auto [fleet, reason] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{member("a", "sgemm", "rate = 10\nslo-p99 = '1ms'"), "may miss a target by a factor of 1"},
       {member("a", "sgemm", "memory-limit = '200GiB'"), "needs 200 GiB of memory"},
       {priced + "cpus = 0.1\n" + member("a", "sgemm", ""), "CPUs busy, and H200 comes with 0.1"},
       {priced + "count = 1\n" + member("a", "upload", light + "spread = true"),
        "takes 2 of H200, and the fleet has 1"}}));
  const outcome result = place(fleet, "--format json");
  CHECK(result.status == 3);
  const json unplaced = result.printed()["placement"]["unplaced"];
  CHECK(unplaced.at(0)["name"] == "a");
  CHECK_THAT(unplaced.at(0)["reason"].get<std::string>(), contains(reason));
  CHECK_THAT(run("report r.jsonl --format html").output, contains("There is no place for a"));
  CHECK_THAT(run("export r.jsonl --to shell --dir d").errors, contains("There is no place for a"));
}

TEST_CASE_METHOD(with_fleet, "each tenant goes to a kind that it has a profile for") {
  write("other", boost::replace_all_copy(read("upload"), "NVIDIA H200", "NVIDIA L4"));
  const std::string kinds = priced + "[[gpu]]\nname = 'l4'\nprice = 1\n";
  const std::string both = "[[tenant]]\nname = 'a'\nprofile = ['upload', 'other']\n" + light;
  CHECK(placed(kinds + both)["placement"]["cost"] == 1);
  std::filesystem::rename(path("r.jsonl"), path("old.jsonl"));
  CHECK(placed(member("a", "upload", light), "--from old.jsonl")["placement"]["moved_replicas"] ==
        1);
  CHECK(placed(kinds + both + member("b", "dgemm", light))["placement"]["cost"] == 3.5);
}

TEST_CASE_METHOD(with_fleet, "a mistake in a fleet file is refused with its cause") {
  const std::string good = member("a", "upload", light);
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "has no tenant"},
      {member("a", "absent", light), "tenant \"a\": profile: absent"},
      {"[[tenant]]\nname = 'a'\n", "fleet.toml:1: the tenant \"a\" has no profile"},
      {"[[gpu]]\nname = 'H20'\n" + good, "was taken on NVIDIA H200, and the fleet has only H20"},
      {priced + "[[gpu]]\nname = 'L4'\nprice = 1\n" + good,
       "no tenant has a profile that was taken on \"L4\""},
      {priced + "[[gpu]]\nname = 'L4'\n" + good, "for every kind of GPU, or for none"},
      {priced + "memory = 3\n" + good, "fleet.toml:4: unknown key"},
      {"[gpu]\nname = 'H200'\n" + good, "double brackets"},
      {good + good, "a name of its own"},
      {good + "apart-from = ['b']", "no other tenant \"b\""},
      {good + "sprad = true", "did you mean spread?"},
      {good + "procs = 2", "place chooses it"},
      {good + "headroom = '5%'", "top of the file"},
      {good + "hw-queues = 2", "says nothing of"},
      {good + "memory-limit = '1MiB'", "a worker needs"},
      {"headroom = 0.2\n" + good, "needs a % sign"},
      {"replay-speed = 2\n" + good, "no effect on any tenant"},
      {member("a", "upload", "rate = [1, 2]"), "no axes"},
      {member("a", "upload", "rate = 'max'"), "give the rate"}};
  for (const auto& [fleet, cause] : mistakes) {
    const outcome result = place(fleet);
    CHECK(result.status == 2);
    CHECK_THAT(result.errors, contains(cause));
  }
}

}  // namespace
}  // namespace cotenant::testing
