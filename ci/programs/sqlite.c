// Runs the SQL on standard input in an in-memory database. An error ends only its own statement.
#include <stdio.h>

#include "sqlite3.h"

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", "|\n"[i + 1 == count]);
  return 0;
}

int main(void) {
  sqlite3 *db;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) return 1;
  sqlite3_str *statement = sqlite3_str_new(db);
  for (char line[256]; fgets(line, sizeof line, stdin);) {
    sqlite3_str_appendall(statement, line);
    if (!sqlite3_complete(sqlite3_str_value(statement))) continue;
    if (sqlite3_exec(db, sqlite3_str_value(statement), print_row, NULL, NULL) != SQLITE_OK)
      printf("error: %s\n", sqlite3_errmsg(db));
    sqlite3_str_reset(statement);
  }
  sqlite3_free(sqlite3_str_finish(statement));
  return sqlite3_close(db);
}
