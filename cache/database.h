/* One connection to the SQLite file of a cache directory, for one thread at a time.
 * Functions that return int give an SQLite result code. */
#ifndef REFRACT_CACHE_DATABASE_H
#define REFRACT_CACHE_DATABASE_H

#include <sqlite3.h>

#include "cache/entry.h"

#define DATABASE_FILE "cache.db"
enum { DATABASE_APPLICATION_ID = 0x52465243 /* "RFRC" */, DATABASE_FORMAT = 1 };

typedef struct Database Database;

typedef enum DatabaseMode {
    DATABASE_WRITE,
    DATABASE_READ,   /* beside a writer */
    DATABASE_FROZEN, /* creates no file, so it works in a read-only directory */
} DatabaseMode;

typedef enum DatabaseState {
    DATABASE_USABLE,
    DATABASE_DAMAGED,
    DATABASE_FOREIGN,
    DATABASE_NEWER,
    DATABASE_UNREACHABLE,
} DatabaseState;

/* Never NULL; database_prepare() tells whether it can be used. */
Database *database_open(const char *path, DatabaseMode mode);
/* Checks whose file it is, and for a writer creates the tables if there are none. */
DatabaseState database_prepare(Database *database);
void database_close(Database *database);
bool database_is_damage(int result);
/* Why the last failed call failed. */
const char *database_error(const Database *database);
/* Empties a damaged file in place, so that other connections to it go on working. */
int database_reset(Database *database);

typedef struct Row {
    bool found;
    int64_t id;
    Entry *entry; /* NULL if the row is damaged */
} Row;

int database_get(Database *database, Key key, Row *row);
/* The first row whose id is greater than `after`. */
int database_next(Database *database, int64_t after, Row *row);
int database_count(Database *database, int64_t *entries);

int database_begin(Database *database);
/* `used` is the time of use in microseconds. */
int database_put(Database *database, const Entry *entry, int64_t used);
int database_touch(Database *database, Key key, int64_t used);
/* Removes the least recently used entries, but no more than `most`, until the file fits in `size` bytes. */
int database_evict(Database *database, uint64_t size, unsigned most, unsigned *evicted);
/* Commits if `result` is SQLITE_OK, and else rolls back. */
int database_end(Database *database, int result);
/* Moves the write-ahead log into the file and empties it, if it is longer than `size` bytes. */
void database_trim_log(Database *database, uint64_t size);

#endif
