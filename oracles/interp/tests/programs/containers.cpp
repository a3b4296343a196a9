// The containers and streams whose code is partly in the C++ library.
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

int main() {
  std::map<std::string, int> counts;
  std::set<int> numbers;
  std::unordered_map<std::string, std::list<int>> places;
  for (int i = 0; i < 300; i++) {
    std::string word = "a rather long prefix " + std::to_string(i * i % 17);
    counts[word.substr(9)]++;
    places[word].push_front(i);
    if (!numbers.insert(i * 7919 % 101).second) numbers.erase(i % 101);
  }
  for (int i = 0; i < 3000; i++) {
    int number = i * i * 31 % 499;
    if (!numbers.insert(number).second) numbers.erase(number), numbers.erase(i % 499);
  }
  for (auto &[word, count] : counts) std::cout << word << ": " << count << '\n';
  for (auto at = numbers.rbegin(); at != numbers.rend(); ++at) std::cout << *at << ' ';
  auto &list = places.at("a rather long prefix 4");
  list.sort();
  list.reverse();
  list.pop_back();
  std::cout << list.size() << " " << list.front() << " " << 1.0 / 3 << " " << true << std::endl;
  std::cout << std::setw(6) << -12 << std::left << std::setfill('.') << std::setw(6) << "ab" << std::hex << 255
            << std::boolalpha << false << std::fixed << std::setprecision(2) << 2.5f << '\n';
  while (!numbers.empty()) numbers.erase(std::prev(numbers.end(), (numbers.size() + 1) / 2));
}
