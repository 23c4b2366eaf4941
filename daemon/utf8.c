#include "daemon/utf8.h"

#include <unistr.h>

char *utf8_repair(Arena *arena, Bytes bytes)
{
    Text out = {.arena = arena};
    text_add(&out, "");
    for (size_t at = 0; at < bytes.size;) {
        ucs4_t character;
        int length = u8_mbtoucr(&character, (const uint8_t *)bytes.data + at, bytes.size - at);
        if (length > 0 && character)
            text_append(&out, bytes.data + at, (size_t)length);
        else
            text_add(&out, "\xEF\xBF\xBD");
        at += length > 0 ? (size_t)length : 1;
    }
    return out.data;
}
