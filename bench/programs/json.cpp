// A JSON library: deep templates, many small functions, exceptions.
#include <cstdio>
#include <nlohmann/json.hpp>
#include "workload.h"

using nlohmann::json;

static json make_document(uint32_t seed) {
  json document;
  for (int i = 0; i < 1500; i++) {
    uint32_t value = next_random(&seed);
    document["group" + std::to_string(value % 97)].push_back(
        {{"id", i}, {"ratio", value / 4096.0}, {"tags", {"a\n", "é", value % 2 == 0, nullptr}}});
  }
  return document;
}

int main(int argc, char** argv) {
  for (int round = rounds(argc, argv); round > 0; round--) {
    json document = make_document(round);
    std::string text = document.dump(2);
    if (json::parse(text) != document || json::from_cbor(json::to_cbor(document)) != document) return 1;
    size_t error_offsets = 0;
    for (size_t cut = 1; cut < 4000; cut += 97) {
      try {
        document = json::parse(text.substr(0, cut));
      } catch (const json::parse_error& error) {
        error_offsets += error.byte;
      }
    }
    std::printf("%08x %zu %zu\n", checksum(0, text.data(), text.size()), error_offsets, document.flatten().size());
  }
}
