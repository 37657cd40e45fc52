// The same draws as in plain.c.
#include <fuzzkeep/fuzzkeep.hpp>

namespace {
struct Record {
  int id;
  std::string name;
  std::vector<int> items;
};
} // namespace

FK_PROPERTY(numbers, t) {
  const auto a = fk::draw<int>(t, "a");
  const auto b = fk::draw(t, "b", fk::range(0, 9));
  FK_CHECK_EQ(t, int64_t{a} + b, int64_t{b} + a);
}

FK_PROPERTY(record, t) {
  const auto record = fk::draw<Record>(t, "record");
  FK_CHECK_LE(t, record.name.size() + record.items.size(), 5120);
}

FK_PROPERTY(table, t) {
  const auto table = fk::draw<std::map<std::string, std::vector<int>>>(t, "table");
  FK_CHECK_LE(t, table.size(), 1024);
}
