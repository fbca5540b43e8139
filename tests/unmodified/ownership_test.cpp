// What belongs to the user: secrets, inputs, edited reports, and the outputs of jobs.

#include <boost/algorithm/string/replace.hpp>

#include "launcher/planning/secrets/secret_keeper.hpp"
#include "tests/support/unmodified.hpp"
#include "workloads/command/scripts.hpp"

namespace cotenant::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a secret is known by its name or its form, and comes back unchanged") {
  const auto [flag, text, concealed] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"--env", "HF_TOKEN=abc", "HF_TOKEN={secret:HF_TOKEN}"},
           {"--env", "PGPASSWORD=a b,\"c\"", "PGPASSWORD={secret:PGPASSWORD}"},
           {"--env", "DB=postgres://me:pw@host/db", "DB=postgres://me:{secret:PASSWORD}@host/db"},
           {"--env", "X=Zx8fQ2m9LpA4v7RtB1nK5s", "X={secret:KEY}"},
           {"--env", "OPENAI_API_KEY_PROD=abc", "OPENAI_API_KEY_PROD={secret:OPENAI_API_KEY_PROD}"},
           {"--env", "DB_PW=ab{c}d", "DB_PW={secret:DB_PW}"},
           {"--env", "DSN=https://abc@host/1", "DSN=https://{secret:PASSWORD}@host/1"},
           {"x.py", "db.password=a&b", "db.password={secret:DB_PASSWORD}"},
           {"--env", "HEADER=Bearer abc", "HEADER=Bearer {secret:BEARER}"},
           {"-u", "bob:abc", "bob:{secret:PASSWORD}"},
           {"-H", "authorization:Token a b", "authorization:Token {secret:AUTHORIZATION}"},
           {"-H", "x-api-key:abc", "x-api-key:{secret:X_API_KEY}"},
           {"--cfg", "{'api_key': 'abc'}", "{'api_key': '{secret:API_KEY}'}"},
           {"-c", "prog --api-key \\\n abc", "prog --api-key \\\n {secret:API_KEY}"},
           {"--api-key", "def", "{secret:API_KEY}"},
           {"serve", "--hf-token=a&b", "--hf-token={secret:HF_TOKEN}"},
           {"-t", "hf_aaaaaaaaaaaaaaaaaaaaaa", "{secret:KEY}"},
           {"-c", "A_SECRET='a b' prog --token xyz -n 3",
            "A_SECRET='{secret:A_SECRET}' prog --token {secret:TOKEN} -n 3"},
           {"-H", "Authorization: Bearer xyz", "Authorization: Bearer {secret:AUTHORIZATION}"},
           {"--url", "http://h/v1?key=xyz&n=2&sig=a%2F",
            "http://h/v1?key={secret:KEY}&n=2&sig={secret:SIG}"},
           {"--request", R"({"apiKey": "x y", "max_tokens": 5})",
            R"({"apiKey": "{secret:API_KEY}", "max_tokens": 5})"},
           {"--tenant", "name=a,env=MY_TOKEN=xyz,command=p,--password,uvw",
            "name=a,env=MY_TOKEN={secret:MY_TOKEN},command=p,--password,{secret:PASSWORD}"}}));
  launcher::secret_keeper keeper;
  CHECK(keeper.concealed(text, flag) == concealed);
  CHECK(keeper.concealed(concealed, flag) == concealed);
  CHECK(keeper.kept().revealed(concealed) == text);
}

TEST_CASE("ordinary values stay, so that a study can be repeated") {
  const std::vector<std::string> words = split(
      "--env OMP_NUM_THREADS=4 --env TOKENIZERS_PARALLELISM=false --env USE_AUTH=1 --max-tokens "
      "100000 --tokenizer gpt2 --eos-token </s> --sort-key length --pass 2 --ssl-key certs/a.pem "
      "--model meta-llama/Meta-Llama-3-8B-Instruct --class Wav2Vec2ForSequenceClassification "
      "--revision 0e9e39f249a16976918f6564b8830bc894c89659 --no-auth --port {port} --token $TOKEN "
      "--env GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/a --slo-first-token 500ms "
      "--checkpoint_key teacher --max_new_token 20000 --num-token {n} --param n=128 --eod-token "
      "<eod> --slo-first-token 2min --slo first-token:p95=200ms --tenant "
      "name=a,slo=first-token:p99=1s "
      "--run_name Llama3Instruct8Bq4bs32seq2048 --api-key-file keys",
      ' ');
  CHECK(launcher::secret_keeper{}.concealed(words) == words);
}

TEST_CASE_METHOD(unmodified,
                 "secrets reach the program and no output, and the run can be resumed") {
  write("script", "echo \"$HF_TOKEN $THREADS $*\" | tee -a got");
  const std::string command =
      std::string{
          "--workload job --env HF_TOKEN=planted1 --env THREADS=3 --param k=planted3,planted4 "
          "--out o.txt --out o.json --out o.csv --out o.md --out o.tex --out o.html"} +
      for_programs;
  const std::string program = " -- sh script --api-key planted2 --token {k} planted1";
  const outcome result = run(command + program);
  REQUIRE(result.status == 0);
  CHECK_THAT(read("got"), contains("planted1 3 --api-key planted2 --token planted3 planted1") &&
                              contains("--token planted4"));
  CHECK(run(command + "--resume" + program).status == 0);
  CHECK(lines_in("got") == 2);
  for (const fs::path& file : launcher::entries_of(path())) {
    CAPTURE(file);
    CHECK((read(file).find("planted") != std::string::npos) == (file.filename() == "got"));
  }
  CHECK_THAT(result.output + result.errors + run("--dry-run --workload job" + program).output,
             !contains("planted2"));
  CHECK_THAT(read("o.txt"), contains("THREADS=3"));
  for (const char* file : {"r.jsonl", "r.jsonl.log"}) {
    CHECK(fs::status(path(file)).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  }
}

TEST_CASE_METHOD(unmodified, "an inherited secret that a failing program prints is in no output") {
  variables["HF_TOKEN"] = "planted-value";
  const outcome result = run(running("--workload job", "echo refused $HF_TOKEN; exit 1"));
  CHECK_THAT(result.errors, contains("refused (hidden)"));
  CHECK_THAT(result.output + result.errors + read("r.jsonl") + read("r.jsonl.log"),
             !contains("planted"));
}

TEST_CASE_METHOD(unmodified,
                 "a command's scripts and configuration are found, and not its outputs") {
  fs::create_directories(path("sub/pkg"));
  for (const char* file :
       {"sub/t.py", "sub/run", "sub/pkg/__main__.py", "a.json", "a.yaml", "out.yaml"}) {
    write(file, "");
  }
  fs::permissions(path("sub/run"), fs::perms::owner_all);
  const auto [line, script] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"cd sub && python3 t.py > ../out.yaml", "sub/t.py"},
       {"python3 -u -m sub.t", "sub/t.py"},
       {"python3 -m sub.pkg --out out.yaml", "sub/pkg/__main__.py"},
       {"env A=1 sub/run a.json", "sub/run"},
       {"train --config=a.json", "a.json"},
       {"train a.yaml | tee out.yaml", "a.yaml"}}));
  CHECK(workloads::command::scripts_of({"sh", "-c", line}, path()) ==
        std::vector<std::string>{path(script)});
}

TEST_CASE_METHOD(unmodified, "a placeholder for a secret takes the variable of its name") {
  const std::string command = running("--workload job --env A={secret:MINE}", "echo $A > got");
  CHECK_THAT(run(command).errors, contains("set the environment variable MINE"));
  variables["MINE"] = "planted";
  REQUIRE(run(command).status == 0);
  CHECK(read("got") == "planted\n");

  // A file of an earlier release has the value itself.
  write("r.jsonl", boost::replace_all_copy(read("r.jsonl"), "A={secret:MINE}", "A_TOKEN=planted"));
  CHECK_THAT(run("report r.jsonl --format json").output,
             contains("A_TOKEN") && !contains("planted"));
}

TEST_CASE_METHOD(unmodified, "a resumed run keeps an edited report, and pools no changed script") {
  const std::string command = running("--workload job --out o.md --resume", "true");
  REQUIRE(run(command).status == 0);
  CHECK(run(command).status == 0);
  write("o.md", "My notes.\n" + read("o.md"));
  CHECK_THAT(run(command).errors, contains("has been edited"));
  CHECK(read("o.md").starts_with("My notes."));

  fs::remove(path("o.md"));
  fs::copy_file(path("r.jsonl"), path("old.jsonl"));
  write("script", "true; true");
  CHECK_THAT(run(command).errors, contains("script has changed"));
  REQUIRE(run(running("--workload job --overwrite", "true; true")).status == 0);
  CHECK(run_json("report old.jsonl r.jsonl")["points"].size() == 2);
  CHECK(run_json("compare old.jsonl r.jsonl")["comparisons"].size() == 1);
}

TEST_CASE_METHOD(unmodified, "no output replaces an input") {
  write("t.csv", "time_ms\n0\n50\n");
  const std::string flags = GENERATE("--out t.csv", "--out script", "--out ./t.csv");
  CHECK_THAT(run(running("--workload job --replay t.csv --overwrite " + flags, "true")).errors,
             contains("for something else too"));
  CHECK(read("t.csv") + read("script") == "time_ms\n0\n50\ntrue");
}

TEST_CASE_METHOD(unmodified, "a job's files are left whole, and with {run} each run has its own") {
  const std::string script = "echo begun > out$1; sleep 0.$((4 + 3 * $1)); echo ended >> out$1";
  REQUIRE(run(running("--workload job --procs 2", script)).status == 0);
  CHECK(read("out0") + read("out1") == "begun\nended\nbegun\nended\n");

  write("script", script);
  const outcome result = run("--workload job --procs 2 --overwrite --folder runs/{run}" +
                             std::string{for_programs} + "-- sh ../../script {rank}");
  CHECK_THAT(result.output, contains("What the counted runs wrote is in runs/counted-*"));
  std::size_t counted = 0;
  for (const fs::path& folder : launcher::entries_of(path("runs"))) {
    if (folder.filename().string().starts_with("counted-")) {
      ++counted;
      CHECK(read(launcher::entries_of(folder).at(0)) == "begun\nended\n");
    }
  }
  CHECK(counted == 3);  // with the baseline's
}

TEST_CASE_METHOD(unmodified, "a search whose first trial failed goes on when it is resumed") {
  write("script", "[ -e started ] || { touch started; exit 1; }; sleep 0.05");
  const std::string command =
      "tune --workload job --procs 1,2 --backend host --no-probe --budget 10s --repeats 2 "
      "--results "
      "r.jsonl --resume --format json -- sh script";
  CHECK(run(command).status == 1);
  const outcome resumed = run(command);
  REQUIRE(resumed.status == 0);
  CHECK(resumed.printed()["tunings"].size() == 1);
}

}  // namespace
}  // namespace cotenant::testing
