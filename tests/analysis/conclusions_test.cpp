// What a report leads with.

#include "analysis/report/answer/conclusions.hpp"

#include "analysis/report/answer/places.hpp"
#include "analysis/report/charts/charts.hpp"
#include "analysis/report/printers/plot_layout.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/studies.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

using lines = std::vector<std::string>;

results stored(const std::string& name) {
  return launcher::load_all_results({source_file("tests/data/results/" + name + ".jsonl")}).front();
}

/// Each point has trials this far below, at, and this far above its figure.
results with_qps(const std::string& command_line, const std::vector<double>& qps,
                 double spread = 0.001) {
  results made = plan_from(command_line);
  for (std::size_t index = 0; index < qps.size(); ++index) {
    add_trials(made.points.at(index),
               {qps[index] * (1 - spread), qps[index], qps[index] * (1 + spread)});
  }
  return made;
}

std::string answer_of(const results& measured) {
  return joined(analysis::conclusions_of(analysis::analyse(measured)), " ");
}

std::string text_of(const results& measured) {
  const analysis::report report = analysis::analyse(measured);
  return analysis::to_text(analysis::compose({&report, 1}));
}

lines figures_in(const results& measured) {
  lines all;
  for (const analysis::chart& each : analysis::charts_of(analysis::analyse(measured))) {
    all.push_back(each.name +
                  (each.caption.find("interval") != std::string::npos ? " with intervals" : "") +
                  (each.levels.empty() ? "" : ": " + each.levels.front().name));
  }
  return all;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long sentences are wrapped
TEST_CASE("the conclusions of five measured files") {
  const auto [name, expected] = GENERATE(Catch::Generators::table<std::string, lines>(
      {{"fixed-rate",
        {"Only procs 4 with sharing mps may meet the p99 target of 5 ms, and that is undecided: it "
         "has a p99 of 4.98 ms at 1,160 QPS."}},
       {"replicas",
        {"For param.mode graph, of the 5 points that meet the p99 target of 5 ms, procs 8 with "
         "sharing mps had the most throughput: it has a p99 of 3.14 ms at 2,650 QPS.",
         "For param.mode eager, no point meets the p99 target of 5 ms, and procs 4 with sharing "
         "mps comes nearest: it has a p99 of 10.3 ms at 725 QPS."}},
       {"cu-scaling",
        {"For intensity 0, QPS stops rising at cus 50%, where it is 13,150 ± 140.",
         "For intensity 1000, QPS is still rising at cus all, where it is 1,764 ± 4."}},
       {"beside-training",
        {"Only “MPS, training at 50%” meets the p99 target of 5 ms: serving has a p99 of 3.77 ms "
         "at 295 QPS and training gets 26.7 QPS.",
         "For “time-sliced”, beside training, serving has 3.1 times the p99 that it has alone "
         "(10.6 ms against 3.44), in one trial.",
         "Against “time-sliced”, “MPS, training at 50%” gave serving 0.355 times the p99 latency "
         "and training 1.14 times the QPS, but one trial cannot tell that from noise.",
         "This leaves out what has no figures: “MPS, training low priority”."}},
       {"priority-streams",
        {"Against “default”, “custom” has 1.09 to 1.99 times the QPS at 6 of 8 points; elsewhere "
         "no difference is shown.",
         "The further change to “priority” adds nothing that was seen: it is within 1% of "
         "“custom”.",
         "The default stream was measured only with its queries cut into slices, as an ordinary "
         "program would not run it, so the difference may be due to slicing: compare with --slices "
         "1.",
         "For size 16Ki, QPS collapses by 73% to 84% between procs 1 and 2.",
         "For size 1Mi, QPS stops rising at procs 4."}}}));
  const results measured = stored(name);
  CHECK(analysis::conclusions_of(analysis::analyse(measured)) == expected);
}

// NOLINTEND(bugprone-suspicious-missing-comma)

TEST_CASE("no knee, speed-up or efficiency is shown at a fixed rate, or without support") {
  for (const results& each : {stored("fixed-rate"), stored("replicas"),
                              with_qps("--procs 1,2,4 --rate 1000", {1000, 1000, 1000}),
                              with_qps("--procs 1,2,4", {1000, 1500, 1500}, 0.3)}) {
    CHECK_THAT(text_of(each), !contains("speed-up") && !contains("efficiency") &&
                                  !contains("rising") && !contains("†"));
  }
  CHECK_THAT(answer_of(with_qps("--procs 1,2,4", {1000, 1500, 1500}, 0.04)),
             !contains("stops rising"));
  CHECK_THAT(answer_of(with_qps("--procs 1,2,4", {1000, 1500, 1500})),
             contains("stops rising at procs 2"));
  CHECK_THAT(answer_of(with_qps("--procs 1,2,4", {1000, 1500, 1200})),
             contains("falls by 20% between procs 2 and 4"));
}

TEST_CASE("other work is never crowned") {
  CHECK_THAT(answer_of(with_qps("--memory pinned,resident", {1000, 9000})),
             contains("different work") && !contains("most"));
  CHECK_THAT(answer_of(with_qps("--memory pinned,mapped", {1000, 9000})), contains("highest here"));
  CHECK_THAT(answer_of(with_qps("compare --by memory --memory pinned,resident", {1000, 9000})),
             contains("not the same work"));
  CHECK(analysis::analyse(with_qps("--memory pinned,resident --slo-p99 1s", {1000, 9000}))
            .contests.size() == 2);
}

TEST_CASE("a gain that the unsliced default stream has too is credited to the slicing") {
  CHECK_THAT(answer_of(with_qps("compare", {1000, 2000, 2000})),
             contains("comes from the slicing"));
  CHECK_THAT(answer_of(with_qps("compare", {1000, 1000, 2000})), !contains("slicing"));
}

TEST_CASE("of the points that meet a target, the highest rate wins, and then the fewest workers") {
  // Each query takes as long as a worker's share of the rate allows.
  CHECK_THAT(answer_of(with_qps("--rate 200,400 --slo-p99 1s", {200, 400})),
             contains("rate 400 had the highest rate"));
  CHECK_THAT(answer_of(with_qps("--procs 4,2 --rate 800 --slo-p99 1s", {810, 790})),
             contains("procs 2 had the fewest workers"));
  CHECK_THAT(answer_of(with_qps("--procs 4,2 --rate 400,800 --slo-p99 1s", {400, 800, 400, 800})),
             contains("procs 2 with rate 800 had the highest rate, with the fewest workers"));
  CHECK_THAT(answer_of(with_qps("--rate 200,400 --slo-p99 4ms", {200, 400})),
             contains("although a lower rate missed"));
  CHECK_THAT(answer_of(with_qps("--slo-p99 1us", {200})),
             contains("The p99 target of 0.001 ms is missed"));
}

TEST_CASE("a set of points is named by what they have in common") {
  const results planned = plan_from("--procs 1,2,4,8 --streams 1,2,4");
  const analysis::design design = analysis::design_of(planned);
  const analysis::place_names names{design, design.points};
  CHECK(names.of(design.points).empty());
  CHECK(names.of({3, 6}) == "procs 2 and 4 with streams 1");
  CHECK(names.of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}) == "every point but procs 8 with streams 4");
  CHECK(names.of({0, 4, 8, 9}) == "4 of the 12 points, such as procs 1 with streams 1");
}

TEST_CASE("notes name their tenant, and a case leaves out its defaults") {
  CHECK_THAT(text_of(stored("beside-training")), contains("training: Fewer than 100") &&
                                                     contains("MPS: sharing mps\n") &&
                                                     !contains("± 95%"));
}

TEST_CASE("only figures that say something are drawn, with their targets and ceilings") {
  CHECK(
      figures_in(stored("cu-scaling")) ==
      lines{"qps with intervals: memory ceiling for intensity 0", "p99 with intervals", "latency"});
  CHECK(figures_in(stored("beside-training")) ==
        lines{"p99-1: p99 target, 5 ms", "qps-2", "latency-1: p99 target, 5 ms", "blame"});
  CHECK(figures_in(with_qps("--procs 1,2", {1000})) == lines{"latency"});
  results unequal = with_qps("--procs 2", {1000});
  for (trial& each : unequal.points.front().trials) {
    each.workers.front().queries /= 2;
  }
  CHECK(figures_in(unequal) == lines{"latency", "shares"});
}

TEST_CASE("the figure of blame also shows what a tenant loses to its own mask") {
  const results measured =
      launcher::load_all_results({source_file("examples/serving-beside-training.jsonl")}).front();
  const auto figures = analysis::charts_of(analysis::analyse(measured));
  const auto drawn = std::ranges::find(figures, "blame", &analysis::chart::name);
  REQUIRE(drawn != figures.end());
  lines bars;
  for (const auto& [x, label] : drawn->x.ticks) {
    bars.push_back(label);
  }
  CHECK(bars == lines{"serving: time-sliced", "serving: MPS", "training: own units"});
}

TEST_CASE("series that coincide are drawn apart, and crowded labels are thinned") {
  analysis::chart drawn{.data = {{"a", {{.x = 1, .y = 5}}}, {"b", {{.x = 1, .y = 9}}}}};
  for (int x = 1; x <= 100; ++x) {
    drawn.x.ticks.emplace_back(x, std::to_string(1000 * x));
  }
  CHECK(analysis::layout_of(drawn).series_offset == 0);
  CHECK(analysis::layout_of(drawn).x_ticks.size() <= 9);
  drawn.data.back().marks.front().y = 5;
  CHECK(analysis::layout_of(drawn).series_offset > 0);
}

TEST_CASE("files of one study share a table, and others get sections") {
  using groups = std::vector<std::vector<std::size_t>>;
  CHECK(analysis::studies_in({stored("priority-streams"), stored("cu-scaling"),
                              stored("priority-streams"), stored("replicas"),
                              stored("fixed-rate")}) == groups{{0, 2}, {1}, {3}, {4}});
  std::vector files{plan_from("--procs 1,2"), plan_from("--procs 4"), plan_from("--streams 1,2")};
  for (results& each : files) {
    each.runs.front().id = std::to_string(&each - files.data());
  }
  CHECK(analysis::studies_in(files) == groups{{0, 1}, {2}});
}

TEST_CASE("a point whose neighbour is overloaded is not the best") {
  results measured =
      with_qps("--tenant name=a,rate=200,slo-p99=1s --tenant name=b,rate=200,9000", {400, 40});
  for (trial& each : measured.points.back().trials) {
    each.workers.front() = measured.points.front().trials.front().workers.front();
  }
  overload(measured.points.back(), 1);
  CHECK_THAT(answer_of(measured), contains("Only b.rate 200 meets"));
}

TEST_CASE("a rate is quoted as it was given") {
  CHECK_THAT(answer_of(with_qps("--rate 1250,1875", {1250, 1875})), contains("At 1875 QPS"));
}

TEST_CASE("a p99 under overload is a lower bound in the main tables too") {
  results measured = with_qps(
      GENERATE("--rate 9000", "--rate 9000 --size 4Ki,8Ki --procs 1,2 --streams 1,2"), {40});
  overload(measured.points.front());
  const std::string text = text_of(measured);
  CHECK_THAT(text.substr(text.find("max ms"), 400), contains("over "));
}

TEST_CASE("too few queries are no miss") {
  results measured = with_qps("--size 4Ki,8Ki,16Ki,32Ki --slo-p99 1s", {100, 100, 100, 100});
  const auto few = std::make_unique<latency_recorder>();
  few->record(std::chrono::milliseconds{1}, 5);
  for (point& each : measured.points) {
    for (trial& one : each.trials) {
      one.workers.front().latency = latency_histogram{*few};
    }
  }
  CHECK_THAT(answer_of(measured), contains("some are undecided"));
}

TEST_CASE("a comparison says how much of it was measured") {
  CHECK_THAT(
      answer_of(with_qps("compare --by wait --procs 1,2,4 --wait spin,block", {1000, 1000, 1000})),
      contains("the same to within 2% in 1 of 3 comparisons") &&
          contains("leaves out what has no figures"));
  results compared = stored("schema-1");
  REQUIRE(analysis::compare_along(compared, {.by = "case"}));
  CHECK_THAT(answer_of(compared), !contains("measured only with"));
}

}  // namespace

}  // namespace cotenant::testing
