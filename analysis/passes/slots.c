#include "analysis/passes/slots.h"

#include "common/text.h"

/* Each member's first slot, and then their total. */
static const unsigned *member_offsets(SlotLayouts *layouts, const Type *type)
{
    unsigned *offsets = map_get_pointer(&layouts->offsets, type);
    if (offsets)
        return offsets;
    offsets = NEW_ARRAY(layouts->arena, unsigned, type->members.count + 1);
    FOR_EACH (member, type->members)
        offsets[INDEX_OF(member) + 1] = offsets[INDEX_OF(member)] + slot_count(layouts, member.type);
    map_put_pointer(layouts->arena, &layouts->offsets, type, offsets);
    return offsets;
}

bool members_have_slots(SlotLayouts *layouts, const Type *type)
{
    return type->kind == TYPE_STRUCT && type->members.count &&
           member_offsets(layouts, type)[type->members.count] <= MAX_SLOTS;
}

unsigned slot_count(SlotLayouts *layouts, const Type *type)
{
    if (type->kind == TYPE_NUMERIC)
        return 1;
    type = type_innermost(type);
    return members_have_slots(layouts, type) ? member_slot(layouts, type, type->members.count) : 1;
}

unsigned member_slot(SlotLayouts *layouts, const Type *type, unsigned member)
{
    return member_offsets(layouts, type)[member];
}

/* Adds the members on the way to `path`, unless that is NULL. */
static const Type *descend_to_slot(SlotLayouts *layouts, const Type *type, unsigned slot, Text *path)
{
    for (type = type_innermost(type); members_have_slots(layouts, type);) {
        unsigned member = 0;
        while (member_slot(layouts, type, member + 1) <= slot)
            member++;
        if (path)
            text_printf(path, ".%s", type->members.items[member].name);
        slot -= member_slot(layouts, type, member);
        type = type_innermost(type->members.items[member].type);
    }
    return type;
}

const Type *slot_type(SlotLayouts *layouts, const Type *type, unsigned slot)
{
    return descend_to_slot(layouts, type, slot, NULL);
}

const char *slot_name(Arena *arena, const Variable *variable, unsigned slot)
{
    if (type_innermost(variable->type)->kind != TYPE_STRUCT)
        return variable->name;
    SlotLayouts layouts = {.arena = arena};
    Text path = {.arena = arena};
    text_add(&path, variable->name);
    descend_to_slot(&layouts, variable->type, slot, &path);
    return text_string(&path);
}
