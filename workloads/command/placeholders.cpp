#include "workloads/command/placeholders.hpp"

#include <fmt/format.h>

#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

std::string filled_in(std::string_view text, const placeholder_lookup& lookup) {
  std::string filled;
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const auto close = text.find_first_of("{}", open + 1);
    const auto value = close != std::string_view::npos && text[close] == '}'
                           ? lookup(std::string{text.substr(open + 1, close - open - 1)})
                           : std::nullopt;
    filled.append(text.substr(0, open)).append(value.value_or("{"));
    text.remove_prefix((value ? close : open) + 1);
  }
  return filled.append(text);
}

placeholder_lookup placeholders_of(const tenant_settings& settings, int rank,
                                   const std::string& port, placeholder_lookup others) {
  auto values = variables_of(settings.own<program_settings>().params);
  values.emplace("rank", std::to_string(rank));
  values.emplace("port", port);
  return
      [values, others = std::move(others)](const std::string& name) -> std::optional<std::string> {
        if (const auto found = values.find(name); found != values.end()) {
          return found->second;
        }
        return others ? others(name) : std::nullopt;
      };
}

bool has_placeholder(std::string_view text, std::string_view name) {
  return text.find(fmt::format("{{{}}}", name)) != std::string_view::npos;
}

}  // namespace cotenant::workloads::command
