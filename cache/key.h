/* The 128-bit names of entries and translators. */
#ifndef REFRACT_CACHE_KEY_H
#define REFRACT_CACHE_KEY_H

#include "common/bytes.h"

enum { KEY_SIZE = 16, KEY_DIGITS = 2 * KEY_SIZE };

typedef struct Key {
    unsigned char bytes[KEY_SIZE];
} Key;

typedef struct KeyText {
    char digits[KEY_DIGITS + 1];
} KeyText;

/* XXH3-128, which does not resist collisions: whoever finds something by key compares what was hashed too. */
Key key_hash(Bytes bytes);

bool key_equal(Key a, Key b);
Bytes key_bytes(const Key *key);
/* For choosing a slot in a table. */
size_t key_slot(Key key);
KeyText key_text(Key key);
/* Takes exactly 32 lower-case hexadecimal digits. */
bool key_parse(Bytes digits, Key *key);
Key take_key(Cursor *cursor);

#endif
