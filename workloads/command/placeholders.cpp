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

std::string outputs_by_run(const tenant_settings& settings) {
  const auto& own = settings.own<program_settings>();
  std::vector<std::string> texts{own.folder.value_or("")};
  texts.insert(texts.end(), own.command.begin(), own.command.end());
  texts.insert(texts.end(), settings.env.begin(), settings.env.end());
  const auto found =
      std::ranges::find_if(texts, [](const auto& text) { return has_placeholder(text, "run"); });
  return found != texts.end() && !variables_of(own.params).contains("run") ? *found : "";
}

bool has_placeholder(std::string_view text, std::string_view name) {
  return text.find(fmt::format("{{{}}}", name)) != std::string_view::npos;
}

std::set<std::size_t> columns_filling(std::string_view text,
                                      const std::vector<std::string>& columns) {
  std::set<std::size_t> found;
  filled_in(text, [&](const std::string& name) {
    const auto column = std::ranges::find(columns, canonical_name(name), canonical_name);
    if (column != columns.end() && !column->empty()) {
      found.insert(static_cast<std::size_t>(column - columns.begin()));
    }
    return std::nullopt;
  });
  return found;
}

}  // namespace cotenant::workloads::command
