#include "analysis/ir/ops.h"

#define OP_ROW(name, spelling, flags) {spelling, flags},
#define SUBGROUP_ROW(name, spelling) spelling,

static const struct {
    const char *spelling;
    unsigned flags;
} ops[] = {IR_OPS(OP_ROW)};

const char *op_spelling(Op op)
{
    return ops[op].spelling;
}

unsigned op_flags(Op op)
{
    return ops[op].flags;
}

const char *subgroup_op_spelling(SubgroupOp op)
{
    static const char *const spellings[] = {IR_SUBGROUP_OPS(SUBGROUP_ROW)};
    return spellings[op];
}
