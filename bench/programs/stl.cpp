// The standard library and {fmt}: containers, regex, virtual calls, threads, long double.
// flags: -DFMT_HEADER_ONLY
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <map>
#include <regex>
#include <sstream>
#include <thread>
#include <unordered_map>
#include "workload.h"

static thread_local std::string thread_name = "main";

static long count_in_threads() {
  std::atomic<long> total{0};
  auto work = [&] {
    thread_name += "/worker";
    for (int i = 0; i < 1000; i++) total += thread_name.size();
  };
  std::thread first(work), second(work);
  first.join();
  second.join();
  return total + thread_name.size();
}

int main(int argc, char** argv) {
  std::string text(1 << 18, ' ');
  fill_with_words(reinterpret_cast<unsigned char*>(text.data()), text.size());
  for (int round = rounds(argc, argv); round > 0; round--) {
    std::vector<std::string> words;
    std::unordered_map<std::string, int> counts;
    std::istringstream stream(text);
    for (std::string word; stream >> word; words.push_back(word)) counts[word]++;
    std::sort(words.begin(), words.end());
    std::map<std::string, int> ordered(counts.begin(), counts.end());
    std::string report;
    for (const auto& [word, count] : ordered) report += fmt::format("{:>10} {:#x} {}\n", word, count, count / 7.0);
    std::regex pattern("[aeiou]{2}\\w* 0x[0-9a-f]+");
    auto matches = std::distance(std::sregex_iterator(report.begin(), report.end(), pattern), {});
    fmt::print("{} {} {:08x} {} {:.3f}\n", words[words.size() / 2], matches, checksum(0, report.data(), report.size()),
               count_in_threads(), static_cast<long double>(words.size()) / 3);
  }
}
