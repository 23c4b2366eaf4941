/* The one thread that writes to the database: entries and times of use in batches, eviction, and repair. */
#ifndef REFRACT_CACHE_DISK_WRITER_H
#define REFRACT_CACHE_DISK_WRITER_H

#include "cache/counters.h"
#include "cache/database.h"

typedef struct DiskWriter DiskWriter;

/* Takes the connection. `size_limit` bounds all the files of the database together. */
DiskWriter *writer_start(Database *database, uint64_t size_limit, CacheCounters *counters);
/* Writes what is queued first. */
void writer_stop(DiskWriter *writer);

/* When the queue is full the entry is dropped, unless the caller will `wait`. */
void writer_put(DiskWriter *writer, Entry *entry, bool wait);
/* A reference to an entry that is queued but not yet committed, or NULL. */
Entry *writer_find(DiskWriter *writer, Key key);
/* Notes a use in memory; it reaches the disk with a later batch. */
void writer_touch(DiskWriter *writer, Key key);
/* Waits, for no longer than `seconds`, until what is queued now has been written or given up. */
void writer_flush(DiskWriter *writer, double seconds);
void writer_report_damage(DiskWriter *writer);

#endif
