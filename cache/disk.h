/* The disk tier. It never fails its caller: what cannot be read is absent, and what cannot be written is counted. */
#ifndef REFRACT_CACHE_DISK_H
#define REFRACT_CACHE_DISK_H

#include "cache/counters.h"
#include "cache/entry.h"

typedef struct Disk Disk;

typedef struct DiskUse {
    uint64_t entries, bytes;
} DiskUse;

/* Creates the directory. If it cannot be used, that is logged and the tier stays empty. */
Disk *disk_open(const char *directory, uint64_t size_limit, bool read_only, CacheCounters *counters);
void disk_close(Disk *disk);
bool disk_is_writable(const Disk *disk);

/* A reference, or NULL. */
Entry *disk_get(Disk *disk, Key key);
/* Visits every sound entry: start with a position of 0, and stop at NULL. */
Entry *disk_next(Disk *disk, int64_t *position);
DiskUse disk_use(Disk *disk);

/* These act in the background; see disk_writer.h. */
void disk_put(Disk *disk, Entry *entry, bool wait);
void disk_touch(Disk *disk, Key key);
void disk_flush(Disk *disk, double seconds);

#endif
