#include <random>
#include <span>
#include <sstream>

#include <boost/property_tree/xml_parser.hpp>
#include <fmt/format.h>

#include "tests/support/awkward_results.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(workspace, "the report of a watch draws each process's waiting") {
  std::filesystem::copy(source_file("examples/watched-services.jsonl"), path("w.jsonl"));
  REQUIRE(run("report w.jsonl --figures charts").status == 0);
  CHECK_THAT(read("charts/waiting.svg"), contains("gpu1-spectrum on cuda:0"));
}

TEST_CASE_METHOD(awkward_results, "figures are drawn, and run no command") {
  REQUIRE(run("report r.jsonl --out page.html --figures f").errors.empty());
  CHECK_THAT(read("page.html"), contains("<svg") && contains("`touch ran`") &&
                                    !contains("<script") && !contains("<b>") &&
                                    contains("launcher study s.toml"));
  for (const std::string name : {"qps", "p99"}) {
    CHECK(read("f/" + name + ".pdf").starts_with("%PDF"));
    CHECK_THAT(read("f/" + name + ".svg"), contains("</svg>"));
    CHECK(read("f/" + name + ".csv").starts_with("series,x,"));
  }
  CHECK_FALSE(std::filesystem::exists(path("ran")));
  CHECK(run("report r.jsonl --figures f").status == 2);
}

/// The text that an SVG shows, with a newline after each piece.
std::string text_of_svg(const std::string& svg) {
  boost::property_tree::ptree tree;
  std::istringstream stream{svg};
  boost::property_tree::read_xml(stream, tree);
  std::string shown;
  std::vector<const boost::property_tree::ptree*> open{&tree};
  while (!open.empty()) {
    const auto* node = open.back();
    open.pop_back();
    shown += node->data() + '\n';
    for (const auto& [name, child] : *node) {
      if (name != "<xmlattr>") {
        open.push_back(&child);
      }
    }
  }
  return shown;
}

TEST_CASE_METHOD(workspace, "a figure shows its labels as they were typed") {
  const std::vector<std::string> pieces{"0", "2", "5",  "7",      "8",        "a",    "n", "U", "x",
                                        ".", "-", "=",  "%",      "_",        "^",    "@", "&", "#",
                                        "<", ">", "{",  "}",      "\\",       "\"",   "$", "`", "+",
                                        ";", "é", "日", "&#x41;", "\\U+0041", "&amp;"};
  const unsigned seed = GENERATE(range(0U, 8U));
  std::mt19937 random{seed};
  std::vector<std::string> labels{"6.25%", "gpt-2", "batch=32"};
  for (std::string& label : std::span{labels}.first(seed == 0 ? 0 : 3)) {
    label = fmt::format("{}", &label - labels.data());
    for (int count = 0; count < 6; ++count) {
      label += pieces[random() % pieces.size()];
    }
  }
  std::string study;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    study += fmt::format("[[case]]\nname = '{}'\nstreams = {}\n", labels[index], index + 1);
  }
  write("s.toml", study);
  REQUIRE(run(std::string{"study s.toml --repeats 1 --no-save --figures f --backend host --size "
                          "4Ki --duration 150ms --wait block --warmup 0 --no-probe"})
              .status == 0);
  for (const std::string name : {"qps", "latency"}) {
    const std::string shown = text_of_svg(read("f/" + name + ".svg"));
    for (const std::string& label : labels) {
      CHECK_THAT(shown, contains(label));
    }
  }
}

TEST_CASE_METHOD(workspace, "Markdown and LaTeX find their figures from wherever they are") {
  std::filesystem::copy_file(source_file("tests/data/results/fixed-rate.jsonl"), path("r.jsonl"));
  std::filesystem::create_directory(path("paper"));
  REQUIRE(shell("\"$launcher\" report r.jsonl --out paper/a.md --out a.tex --figures 'my figures'")
              .errors.empty());
  CHECK_THAT(read("paper/a.md"), contains("](../my%20figures/p99.svg)"));
  CHECK_THAT(read("a.tex"), contains("{my figures/p99.pdf}"));
  CHECK_THAT(read("my figures/p99.svg"), contains("p99 target, 5 ms"));
  CHECK_THAT(run("report r.jsonl --out b.tex --figures 50%").errors,
             contains("LaTeX cannot include"));
}

}  // namespace

}  // namespace cotenant::testing
