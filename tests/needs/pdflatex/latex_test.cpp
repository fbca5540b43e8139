#include "tests/support/awkward_results.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(awkward_results, "the LaTeX compiles alone and inside a paper") {
  REQUIRE(run("report r.jsonl --out alone.tex").status == 0);
  std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("gpu.jsonl"));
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
