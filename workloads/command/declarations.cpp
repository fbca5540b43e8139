#include "workloads/command/declarations.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "model/settings/codecs.hpp"
#include "model/settings/declare.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

namespace {

struct argument : codec::free_text {
  static std::string parse(std::string_view text) {
    require(text.find('\0') == std::string_view::npos, "holds a null character");
    return std::string{text};
  }
};

struct cpu_list {
  static cpu_request parse(std::string_view text) {
    const std::string word = canonical_name(text);
    if (word == "all" || word == "split") {
      return {.rule = word == "all" ? cpu_rule::all : cpu_rule::split};
    }
    return {.rule = cpu_rule::listed, .listed = parse_unit_set(text)};
  }
  static std::string text(const cpu_request& value) {
    if (value.rule == cpu_rule::listed) {
      return unit_set_text(value.listed);
    }
    return value.rule == cpu_rule::all ? "all" : "split";
  }
  static std::string allowed() { return "all, split, or a list such as 0-3,8"; }
};

struct score_expression : codec::free_text {
  static std::string parse(std::string_view text) {
    std::string expression = free_text::parse(text);
    require(groups_in(expression) <= 1, "has more than one group; write the others as (?:...)");
    return expression;
  }
};

struct ready_sign : codec::free_text {
  static std::string parse(std::string_view text) {
    const std::string sign = free_text::parse(text);
    return is_url(sign) ? http_url::parse(sign) : sign;
  }
  static std::string shown(std::string_view text) {
    return is_url(text) ? http_url::shown(text) : std::string{text};
  }
};

bool has_command(const model::settings& settings) {
  return !settings.own<program_settings>().command.empty();
}

}  // namespace

std::size_t groups_in(std::string_view expression) {
  std::size_t groups = 0;
  bool in_class = false;
  for (std::size_t at = 0; at < expression.size(); at += expression[at] == '\\' ? 2U : 1U) {
    const std::string_view rest = expression.substr(at);
    in_class = rest.starts_with('[') || (in_class && !rest.starts_with(']'));
    if (!in_class && rest.starts_with('(') &&
        (!rest.starts_with("(?") || rest.starts_with("(?P<"))) {
      ++groups;
    }
  }
  return groups;
}

bool is_url(std::string_view text) {
  return boost::istarts_with(text, "http://") || boost::istarts_with(text, "https://");
}

std::string http_url::parse(std::string_view text) {
  const std::string_view url = trimmed(text);
  require(is_url(url), "is no HTTP address");
  require(shown(url) == url,
          "holds a password, which would be saved with the results; send it as a header");
  return free_text::parse(url);
}

std::string http_url::shown(std::string_view text) {
  const std::size_t host = text.find("//") + 2;
  const std::size_t at = text.substr(0, text.find_first_of("/?", host)).rfind('@');
  return at == std::string_view::npos || at < host
             ? std::string{text}
             : fmt::format("{}(hidden){}", text.substr(0, host), text.substr(at));
}

std::vector<setting_spec> launch_settings() {
  return {
      declare_repeated(
          &program_settings::command, argument{{"a program and its arguments"}},
          {.name = "command",
           .default_text = "none",
           .help =
               "Your own program as the worker; on the command line, put it last, after --. It "
               "never passes through a shell. {rank} and {port} are filled in, here and in env.",
           .shape = setting_shape::words,
           .effect = work_effect::changes,
           .decides_what_runs = true}),
      declare_repeated(
          &program_settings::params, codec::variable{},
          {.name = "param",
           .default_text = "none",
           .help =
               "Fills {NAME} in the command. Repeatable; here a comma list of values is an axis.",
           .shape = setting_shape::keyed,
           .needs = "a command",
           .effect = work_effect::changes,
           .decides_what_runs = true}),
      declare(&program_settings::folder, codec::or_word<codec::free_text>{"none", {"a folder"}},
              {.name = "folder",
               .default_text = "none",
               .help = "The program's working folder, which is created if it is missing. With "
                       "{rank} in it, each copy has its own, and with {run} each run of a job.",
               .shape = setting_shape::text,
               .needs = "a command",
               .applies = has_command,
               .decides_what_runs = true}),
      declare(&program_settings::cpus, cpu_list{},
              {.name = "cpus",
               .default_text = "all",
               .help = "The CPUs that each copy of the program may use. split gives each an equal "
                       "part of its own.",
               .shape = setting_shape::list,
               .needs = "a command",
               .applies = has_command})};
}

setting_spec reuse_setting() {
  return declare(
      &program_settings::reuse, codec::choice<reuse_mode>{},
      {.name = "reuse",
       .default_text = "windows",
       .help = "windows: one start of the program serves every window of a repeat that needs the "
               "same processes. workers: also those with fewer procs, and the runs alone, while "
               "the other workers wait. none: each window starts it afresh.",
       .scope = setting_scope::method,
       .needs = "a command that is no job"});
}

setting_spec ready_setting() {
  return declare(
      &program_settings::ready,
      codec::or_word<ready_sign>{"auto", {{"a regular expression, or for a server a URL"}}},
      {.name = "ready",
       .default_text = "auto",
       .help =
           "The line of output that shows the program to have loaded, or a URL that then answers. "
           "auto waits for a server's first good answer, or a background program's first progress.",
       .shape = setting_shape::text,
       .needs = "workload job, background or server",
       .shown = shown_when::never,
       .decides_what_runs = true});
}

std::vector<setting_spec> score_settings() {
  return {
      declare(&program_settings::score,
              codec::or_word<score_expression>{"none", {{"a regular expression with one group"}}},
              {.name = "score",
               .default_text = "none",
               .help = "Finds the program's own figure of its speed in a line of its output. "
                       "compare and tune then go by it.",
               .shape = setting_shape::text,
               .needs = "workload job or background",
               .effect = work_effect::changes}),
      declare(&program_settings::score_better, codec::choice<score_direction>{},
              {.name = "score-better",
               .default_text = "higher",
               .help = "higher for a rate, such as ns/day; lower for a time, such as ms a step.",
               .needs = "a score",
               .applies = [](const model::settings& settings) {
                 return settings.own<program_settings>().score.has_value();
               }})};
}

}  // namespace cotenant::workloads::command
