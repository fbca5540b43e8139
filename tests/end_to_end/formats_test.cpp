// Every format, with a title and names that would be markup, formulas or commands.

#include "model/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct awkward_results : workspace {
  awkward_results() {
    write("s.toml", R"toml(
      title = '<script>alert(1)</script> \input{x} $100% _a_ [b](c) | 日本'
      procs = [1, 2]
      [[case]]
      name = '=1+1, "`touch ran`" <b>&'
      [[case]]
      name = "@x ^^5c %s \u001b[31m '; system('touch ran') #"
      streams = 1
    )toml");
    REQUIRE(run(std::string{"study s.toml --repeats 2 --results r.jsonl --trace t.json"} + quick)
                .status == 0);
  }

  [[nodiscard]] std::string as(const std::string& format) const {
    return run("report r.jsonl --format " + format).output;
  }

  void need(const std::string& program) const {
    if (!find_program(program, variables)) {
      skip_all(program + " is not installed");
    }
  }
};

TEST_CASE_METHOD(awkward_results, "names stay text in a terminal, in Markdown and in CSV") {
  CHECK_THAT(as("table"), contains("<script>") && !contains("\x1b"));
  CHECK_THAT(
      as("markdown"),
      contains(
          R"(# &lt;script&gt;alert(1)&lt;/script&gt; \\input{x} \$100% \_a\_ \[b\](c) \| 日本)"));
  const auto rows = split(trimmed(as("csv")), '\n');
  REQUIRE(rows.size() == 5);
  CHECK(rows[0].starts_with("point,case,tenant,procs,"));
  CHECK(rows[1].starts_with(R"(0,"'=1+1, ""`touch ran`"" <b>&",main,1,)"));
  CHECK(rows[2].starts_with("1,\"'@x"));
}

TEST_CASE_METHOD(awkward_results,
                 "without gnuplot the page has its tables and says how to get the figures") {
  variables["PATH"] = "/nowhere";
  CHECK_THAT(as("html"), contains("<table>") && contains("needs gnuplot") &&
                             contains("&lt;script&gt;") && !contains("<script") &&
                             !contains("<b>"));
  CHECK(run("report r.jsonl --figures f").status == 2);
}

TEST_CASE_METHOD(awkward_results, "a closed pipe ends a report quietly") {
  const outcome result = shell(R"(exec 3> >(true); wait $!; "$launcher" report r.jsonl >&3)");
  CHECK(result.status == 141);
  CHECK(result.errors.empty());
}

TEST_CASE_METHOD(awkward_results, "figures are drawn, and run no command") {
  need("gnuplot");
  REQUIRE(run("report r.jsonl --out page.html --figures f").errors.empty());
  CHECK_THAT(read("page.html"), contains("<svg") && contains("`touch ran`") &&
                                    !contains("<script") && !contains("<b>") &&
                                    contains("launcher study s.toml"));
  for (const std::string name : {"qps", "p99", "latency", "shares"}) {
    CHECK(read("f/" + name + ".pdf").starts_with("%PDF"));
    CHECK_THAT(read("f/" + name + ".svg"), contains("</svg>"));
    CHECK(read("f/" + name + ".csv").starts_with("series,x,"));
  }
  CHECK_FALSE(std::filesystem::exists(path("ran")));
  CHECK(run("report r.jsonl --figures f").status == 2);
}

TEST_CASE_METHOD(awkward_results, "the LaTeX compiles alone and inside a paper") {
  need("pdflatex");
  REQUIRE(run("report r.jsonl --out alone.tex").status == 0);
  std::filesystem::copy_file(source_file("tests/data/schema-1.jsonl"), path("gpu.jsonl"));
  REQUIRE(run("report gpu.jsonl --out part.tex").status == 0);
  write(
      "paper.tex",
      R"(\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{part}\typeout{AFTERWARDS}\end{document})");
  CHECK_THAT(shell("pdflatex -halt-on-error -interaction=nonstopmode alone.tex").output,
             contains("Output written on alone.pdf"));
  CHECK_THAT(shell("pdflatex -halt-on-error -interaction=nonstopmode paper.tex").output,
             contains("AFTERWARDS") && contains("Output written"));
}

}  // namespace
}  // namespace cotenant::testing
