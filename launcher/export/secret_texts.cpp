#include <re2/re2.h>

#include "launcher/export/deployment.hpp"

namespace cotenant::launcher {

std::vector<text_piece> pieces_of(const std::string& text) {
  static const RE2 next{R"((?s)(.*?)\{secret:([A-Za-z_]\w*)\})", RE2::Latin1};
  std::vector<text_piece> pieces;
  re2::StringPiece rest{text};
  for (std::string before, name; RE2::Consume(&rest, next, &before, &name);) {
    if (!before.empty()) {
      pieces.push_back({before});
    }
    pieces.push_back({name, true});
  }
  if (!rest.empty() || pieces.empty()) {
    pieces.push_back({{rest.begin(), rest.end()}});
  }
  return pieces;
}

bool is_passed_secret(const std::string& name, const std::string& value) {
  return value == "{secret:" + name + '}';
}

std::set<std::string> deployed_replica::secrets() const {
  std::vector<std::string> texts = command;
  texts.push_back(folder);
  for (const auto& each : variables) {
    texts.push_back(each.second);
  }
  std::set<std::string> found;
  for (const std::string& text : texts) {
    for (const text_piece& piece : pieces_of(text)) {
      if (piece.is_secret) {
        found.insert(piece.text);
      }
    }
  }
  return found;
}

}  // namespace cotenant::launcher
