#pragma once

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

namespace cuload::impl {

/// Returns the first element that satisfies `matches`, or null.
template <class List, class Predicate>
auto first_where(List&& list, Predicate matches) -> decltype(&*std::begin(list)) {
  for (auto&& each : list) {
    if (matches(each)) return &each;
  }
  return nullptr;
}

template <class List, class Predicate>
bool any_where(const List& list, Predicate matches) {
  return first_where(list, matches) != nullptr;
}

template <class List, class Value>
bool contains(const List& list, const Value& value) {
  return any_where(list, [&](const auto& each) { return each == value; });
}

template <class List, class More>
void append(List& list, const More& more) {
  list.insert(list.end(), std::begin(more), std::end(more));
}

/// For a list that may be long. Keeps the first of each.
template <class List>
List without_repeats(List list) {
  std::set<typename List::value_type> seen;
  std::erase_if(list, [&](const auto& each) { return !seen.insert(each).second; });
  return list;
}

template <class List, class Value>
void add_once(List& list, const Value& value) {
  if (!contains(list, value)) list.emplace_back(value);
}

}  // namespace cuload::impl
