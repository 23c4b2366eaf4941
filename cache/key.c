#include "cache/key.h"

#include <string.h>

static const char DIGITS[] = "0123456789abcdef";

bool key_equal(Key a, Key b)
{
    return memcmp(a.bytes, b.bytes, KEY_SIZE) == 0;
}

Bytes key_bytes(const Key *key)
{
    return (Bytes){(const char *)key->bytes, KEY_SIZE};
}

size_t key_slot(Key key)
{
    size_t slot;
    memcpy(&slot, key.bytes, sizeof slot);
    return slot;
}

KeyText key_text(Key key)
{
    KeyText text = {{0}};
    for (int i = 0; i < KEY_SIZE; i++) {
        text.digits[2 * i] = DIGITS[key.bytes[i] >> 4];
        text.digits[2 * i + 1] = DIGITS[key.bytes[i] & 15];
    }
    return text;
}

bool key_parse(Bytes digits, Key *key)
{
    *key = (Key){{0}};
    if (digits.size != KEY_DIGITS)
        return false;
    for (int i = 0; i < KEY_DIGITS; i++) {
        const char *digit = memchr(DIGITS, digits.data[i], sizeof DIGITS - 1);
        if (!digit)
            return false;
        key->bytes[i / 2] = (unsigned char)(key->bytes[i / 2] << 4 | (digit - DIGITS));
    }
    return true;
}

Key take_key(Cursor *cursor)
{
    Key key = {{0}};
    Bytes taken = take_bytes(cursor, KEY_SIZE);
    memcpy(key.bytes, taken.data, taken.size);
    return key;
}
