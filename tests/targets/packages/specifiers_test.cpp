#include "targets/packages/specifiers.hpp"

#include "catch.hpp"
#include "support/lists.hpp"

using namespace cuload::impl;

TEST_CASE("versions are in the order of PEP 440") {
  const Strings rising = words(
      "nightly 0.dev0 0 0.9 1.dev0 1.0.dev456 1.0a1 1.0a2.dev456 1.0a12.dev456 1.0a12 1.0b1.dev456 "
      "1.0b2 1.0b2.post345.dev456 1.0b2.post345 1.0rc1.dev456 1.0rc1 1.0 1.0+abc.5 1.0+abc.7 "
      "1.0+cpu 1.0+5 1.0+5.a 1.0+10 1.0.post456.dev34 1.0.post456 1.0.0.0.1 1.0.15 1.1.dev1 1.10 "
      "99999999999999999999 100000000000000000000 1!0");
  for (size_t one = 0; one < rising.size(); ++one) {
    for (size_t other = 0; other < rising.size(); ++other) {
      INFO(rising[one] << " and " << rising[other]);
      CHECK(compare_versions(rising[one], rising[other]) == (one > other) - (one < other));
    }
  }
}

TEST_CASE("a version has many spellings") {
  for (const char* spellings :
       {"1.0 1 v1.0.0 0!01.00", "1.0rc1 1.0c1 1.0-PRE.1 1.0_preview_1", "1.0a0 1.0a 1.0.alpha",
        "1.0.post2 1.0-2 1.0r2 1.0_rev-2", "1.0.dev0 1.0dev", "1+a.1 1+A-01 1+a_1"}) {
    for (const std::string& each : words(spellings)) {
      INFO(each);
      CHECK(compare_versions(each, words(spellings).front()) == 0);
    }
  }
  for (const char* none : {"", "1.", "1!", "1..2", "1.0+", "1+a+b", "1+a..b", "1.0a1b1", "1-"}) {
    INFO(none);
    CHECK(compare_versions(none, "0.dev0") == -1);
  }
}

TEST_CASE("a release is held against a specifier as pip does") {
  struct Case {
    const char* release;
    const char* met;
    const char* unmet;
  };
  for (const auto& [release, met, unmet] : std::initializer_list<Case>{
           {"2.5.1+cu124", "==2.5.1 ==2.5.* >=2,<3 ~=2.4 ~=2.5.0 !=2.5.0 ==2.5.1+cu124 <=2.5.1",
            "==2.5 ==2.4.* >2.5.1 <2.5.1 ~=2.4.0 !=2.5.* ==2.5.1+cpu >=2,<2.5 ===2.5.1"},
           {"2.6.0a0+git1", "==2.6.* >2.5 >=2.6.dev0 <2.6.0a1 ~=2.5", "==2.6.0 >=2.6 <2.6 ~=2.6"},
           {"2.6.1.post117", ">=2.6.1 >2.6.1.post1 >2.6.1rc1 ==2.6.1.*", "==2.6.1 >2.6.1 <=2.6.1"},
           {"9.1.0.70", "==9.1.0.70 >9.1.0.69 ~=9.1.0.1", "==9.1.0.71 ==9.1.0 <9.1.0.70"},
           {"2", "==2.0.0.* ==2.0 ===2 <2.post1", "===2.0 ==2+cpu >=1!0"},
           {"1!1.0", ">2024 ~=1!1.0 ==1!1.*", "==1.* ==1.0 ~=1.0"},
           {"3.11", ">=3.6.* >=x", ">=3.12.* >=x,<3"},
           {"nightly", "==2 ===Nightly", "===2"}}) {
    for (const std::string& specifier : words(text("{} {}", met, unmet))) {
      INFO(release << " " << specifier);
      CHECK(satisfies(release, specifier) == contains(words(met), specifier));
    }
  }
  CHECK(satisfies("2.5", ""));
  CHECK(satisfies("2.5", ">= 2 , < 3"));
}
