/* A slot is the unit in which values are followed. Each member of a struct has its own; the elements of an array,
 * vector or matrix share theirs. */
#ifndef REFRACT_PASSES_SLOTS_H
#define REFRACT_PASSES_SLOTS_H

#include "analysis/ir/ir.h"
#include "common/map.h"

/* A struct that would need more has one slot for all its members. */
enum { MAX_SLOTS = 128 };

/* Remembers the structs that it has seen. Start one with `SlotLayouts layouts = {.arena = arena}`. */
typedef struct SlotLayouts {
    Arena *arena;
    Map offsets;
} SlotLayouts;

unsigned slot_count(SlotLayouts *layouts, const Type *type);
/* Whether the members of a struct have slots of their own, and if so the first of one member's. */
bool members_have_slots(SlotLayouts *layouts, const Type *type);
unsigned member_slot(SlotLayouts *layouts, const Type *type, unsigned member);
/* The type, less its array dimensions, of what one slot holds. */
const Type *slot_type(SlotLayouts *layouts, const Type *type, unsigned slot);
/* "material.albedo". */
const char *slot_name(Arena *arena, const Variable *variable, unsigned slot);

#endif
