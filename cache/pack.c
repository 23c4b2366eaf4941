#include "cache/pack.h"

enum { PACK_FORMAT = 1 };

static const Bytes MAGIC = {"RFRPACK\n", 8};

void pack_put_header(Text *out, Key translator)
{
    text_append(out, MAGIC.data, MAGIC.size);
    put_u32(out, PACK_FORMAT);
    text_append(out, key_bytes(&translator).data, KEY_SIZE);
}

void pack_put_entry(Text *out, const Entry *entry)
{
    put_field(out, entry->encoded);
}

void pack_put_trailer(Text *out, uint32_t count)
{
    put_u32(out, 0);
    put_u32(out, count);
}

static PackVerdict take_header(Cursor *cursor, Key *translator)
{
    if (!bytes_equal(take_bytes(cursor, MAGIC.size), MAGIC))
        return PACK_NOT_A_PACK;
    uint32_t format = take_u32(cursor);
    *translator = take_key(cursor);
    if (format > PACK_FORMAT)
        return PACK_NEWER_FORMAT;
    return cursor->overrun ? PACK_TRUNCATED : format == PACK_FORMAT ? PACK_SOUND : PACK_DAMAGED;
}

static bool is_sound_entry(Bytes encoded, Key translator)
{
    Entry *entry = entry_decode(encoded);
    bool sound = entry && entry->status == 200 && key_equal(entry->translator, translator);
    for (Part part = 0; sound && part < PART_COUNT; part++) {
        Arena arena = {0};
        Bytes plain = entry_part(entry, part, &arena);
        sound = plain.data && (part != PART_REQUEST || key_equal(key_hash(plain), entry->key));
        arena_free(&arena);
    }
    entry_release(entry);
    return sound;
}

PackVerdict pack_check(Bytes pack, Key translator)
{
    Cursor cursor = {.rest = pack};
    Key maker;
    PackVerdict verdict = take_header(&cursor, &maker);
    if (verdict != PACK_SOUND)
        return verdict;
    if (!key_equal(maker, translator))
        return PACK_OTHER_TRANSLATOR;

    uint32_t count = 0;
    for (Bytes encoded; (encoded = take_field(&cursor)).size; count++) {
        if (!is_sound_entry(encoded, translator))
            return PACK_DAMAGED;
    }
    bool complete = take_u32(&cursor) == count && cursor.rest.size == 0;
    return cursor.overrun ? PACK_TRUNCATED : complete ? PACK_SOUND : PACK_DAMAGED;
}

uint32_t pack_visit(Bytes pack, void (*visit)(void *, Entry *), void *argument)
{
    Cursor cursor = {.rest = pack};
    Key maker;
    take_header(&cursor, &maker);
    uint32_t count = 0;
    for (Entry *entry; (entry = entry_decode(take_field(&cursor))); count++) {
        visit(argument, entry);
        entry_release(entry);
    }
    return count;
}
