/* The remote tier: a Redis or Valkey server that daemons share. After a failure it is left alone for a while. */
#ifndef REFRACT_CACHE_REMOTE_H
#define REFRACT_CACHE_REMOTE_H

#include "cache/counters.h"
#include "cache/entry.h"

#define REMOTE_KEY_PREFIX "refract:1:"

/* How many threads may read at once. */
enum { REMOTE_READERS = 4 };

typedef struct Remote Remote;

/* NULL unless the address is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. It connects when first used. */
Remote *remote_open(const char *url, double timeout, CacheCounters *counters);
/* Writes what is queued first. */
void remote_close(Remote *remote);
bool remote_is_worth_asking(Remote *remote);
/* A sound entry with this key, or NULL. Each thread passes its own `reader`, below REMOTE_READERS. */
Entry *remote_get(Remote *remote, unsigned reader, Key key);
/* Writes in the background. When the queue is full the entry is dropped, unless the caller will `wait`. */
void remote_put(Remote *remote, Entry *entry, bool wait);

#endif
