/* Every operation, described once. */
#ifndef REFRACT_IR_OPS_H
#define REFRACT_IR_OPS_H

enum {
    OP_ROUNDS = 1,     /* arithmetic whose floating-point result `precise` governs */
    OP_DERIVATIVE = 2, /* dFdx and its kin; expr_is_gradient() covers lookups too */
    OP_EFFECT = 4,     /* changes or orders something, so it stands only at the root of a statement */
    OP_ATOMIC = 8,     /* args[0] is a place in memory or an OP_TEXEL; gives the old value */
    OP_LOOKUP = 16,    /* args[0] is a texture or image, and texture_operand() finds the rest */
    OP_READS_TEXELS = 32,
    OP_SUBGROUP = 64, /* depends on which invocations run it, so it is also an OP_EFFECT */
};

/* X(name, GLSL spelling, flags). Operands have one shape unless a remark says otherwise. */
/* clang-format off */
#define IR_OPS(X) \
    /* Arithmetic is by component, on matrices too. A scalar may stand for either operand. */ \
    X(ADD, "+", OP_ROUNDS) X(SUB, "-", OP_ROUNDS) X(MUL, "*", OP_ROUNDS) X(DIV, "/", OP_ROUNDS) \
    X(REM, "%", 0) X(NEGATE, "-", OP_ROUNDS) \
    X(SHIFT_LEFT, "<<", 0) X(SHIFT_RIGHT, ">>", 0) X(BIT_AND, "&", 0) X(BIT_OR, "|", 0) X(BIT_XOR, "^", 0) \
    X(BIT_NOT, "~", 0) \
    X(LESS, "<", 0) X(LESS_EQUAL, "<=", 0) X(GREATER, ">", 0) X(GREATER_EQUAL, ">=", 0) X(EQUAL, "==", 0) \
    X(NOT_EQUAL, "!=", 0) \
    /* Operands are pure, so it makes no difference whether all of them are evaluated. */ \
    X(AND, "&&", 0) X(OR, "||", 0) X(NOT, "!", 0) X(SELECT, "?:", 0) \
    X(ANY, "any", 0) X(ALL, "all", 0) \
    /* A matrix, array or struct of zeros. */ \
    X(ZERO, "zero", 0) \
    /* To the expression's own scalar type: by value, and by bits. */ \
    X(CONVERT, "convert", 0) X(BITCAST, "bitcast", 0) \
    /* The linear-algebraic product, of a matrix with a matrix or a vector. */ \
    X(MATRIX_MUL, "mul", OP_ROUNDS) X(OUTER_PRODUCT, "outerProduct", OP_ROUNDS) X(TRANSPOSE, "transpose", 0) \
    X(DETERMINANT, "determinant", OP_ROUNDS) X(INVERSE, "inverse", OP_ROUNDS) \
    X(MOD, "mod", OP_ROUNDS) X(ROUND, "round", 0) X(ROUND_EVEN, "roundEven", 0) X(TRUNC, "trunc", 0) \
    X(ABS, "abs", 0) X(SIGN, "sign", 0) X(FLOOR, "floor", 0) X(CEIL, "ceil", 0) X(FRACT, "fract", OP_ROUNDS) \
    X(RADIANS, "radians", OP_ROUNDS) X(DEGREES, "degrees", OP_ROUNDS) X(SIN, "sin", OP_ROUNDS) \
    X(COS, "cos", OP_ROUNDS) X(TAN, "tan", OP_ROUNDS) X(ASIN, "asin", OP_ROUNDS) X(ACOS, "acos", OP_ROUNDS) \
    X(ATAN, "atan", OP_ROUNDS) X(ATAN2, "atan2", OP_ROUNDS) X(SINH, "sinh", OP_ROUNDS) X(COSH, "cosh", OP_ROUNDS) \
    X(TANH, "tanh", OP_ROUNDS) X(ASINH, "asinh", OP_ROUNDS) X(ACOSH, "acosh", OP_ROUNDS) \
    X(ATANH, "atanh", OP_ROUNDS) X(POW, "pow", OP_ROUNDS) X(EXP, "exp", OP_ROUNDS) X(LOG, "log", OP_ROUNDS) \
    X(EXP2, "exp2", OP_ROUNDS) X(LOG2, "log2", OP_ROUNDS) X(SQRT, "sqrt", OP_ROUNDS) \
    X(INVERSE_SQRT, "inversesqrt", OP_ROUNDS) X(MIN, "min", 0) X(MAX, "max", 0) X(CLAMP, "clamp", 0) \
    X(MIX, "mix", OP_ROUNDS) X(STEP, "step", 0) X(SMOOTHSTEP, "smoothstep", OP_ROUNDS) X(FMA, "fma", OP_ROUNDS) \
    X(IS_NAN, "isnan", 0) X(IS_INF, "isinf", 0) X(LDEXP, "ldexp", OP_ROUNDS) \
    X(DOT, "dot", OP_ROUNDS) X(LENGTH, "length", OP_ROUNDS) X(DISTANCE, "distance", OP_ROUNDS) \
    X(CROSS, "cross", OP_ROUNDS) X(NORMALIZE, "normalize", OP_ROUNDS) X(FACE_FORWARD, "faceforward", OP_ROUNDS) \
    X(REFLECT, "reflect", OP_ROUNDS) X(REFRACT, "refract", OP_ROUNDS) \
    /* Built-ins with two results are two operations. */ \
    X(SIGNIFICAND, "frexp.significand", 0) X(EXPONENT, "frexp.exponent", 0) X(MUL_HIGH, "mulExtended.msb", 0) \
    X(PACK_SNORM4, "packSnorm4x8", 0) X(PACK_UNORM4, "packUnorm4x8", 0) X(PACK_SNORM2, "packSnorm2x16", 0) \
    X(PACK_UNORM2, "packUnorm2x16", 0) X(PACK_HALF2, "packHalf2x16", 0) X(PACK_DOUBLE, "packDouble2x32", 0) \
    X(UNPACK_SNORM4, "unpackSnorm4x8", 0) X(UNPACK_UNORM4, "unpackUnorm4x8", 0) \
    X(UNPACK_SNORM2, "unpackSnorm2x16", 0) X(UNPACK_UNORM2, "unpackUnorm2x16", 0) \
    X(UNPACK_HALF2, "unpackHalf2x16", 0) X(UNPACK_DOUBLE, "unpackDouble2x32", 0) \
    X(BITFIELD_EXTRACT, "bitfieldExtract", 0) X(BITFIELD_INSERT, "bitfieldInsert", 0) \
    X(BITFIELD_REVERSE, "bitfieldReverse", 0) X(BIT_COUNT, "bitCount", 0) X(FIND_LSB, "findLSB", 0) \
    X(FIND_MSB, "findMSB", 0) \
    X(DDX, "dFdx", OP_DERIVATIVE) X(DDY, "dFdy", OP_DERIVATIVE) X(FWIDTH, "fwidth", OP_DERIVATIVE) \
    X(DDX_FINE, "dFdxFine", OP_DERIVATIVE) X(DDY_FINE, "dFdyFine", OP_DERIVATIVE) \
    X(FWIDTH_FINE, "fwidthFine", OP_DERIVATIVE) X(DDX_COARSE, "dFdxCoarse", OP_DERIVATIVE) \
    X(DDY_COARSE, "dFdyCoarse", OP_DERIVATIVE) X(FWIDTH_COARSE, "fwidthCoarse", OP_DERIVATIVE) \
    /* args[0] is a place in an input. */ \
    X(AT_CENTROID, "interpolateAtCentroid", 0) X(AT_SAMPLE, "interpolateAtSample", 0) \
    X(AT_OFFSET, "interpolateAtOffset", 0) \
    /* sampler2D(texture, sampler); an index marked nonuniformEXT; the length of a run-time array. */ \
    X(COMBINE, "combine", 0) X(NONUNIFORM, "nonuniformEXT", 0) X(ARRAY_LENGTH, "length()", 0) \
    /* OP_SAMPLE has an implicit level unless it has TEX_LOD or TEX_DDX. */ \
    X(SAMPLE, "texture", OP_LOOKUP | OP_READS_TEXELS) X(FETCH, "texelFetch", OP_LOOKUP | OP_READS_TEXELS) \
    X(GATHER, "textureGather", OP_LOOKUP | OP_READS_TEXELS) X(QUERY_LOD, "textureQueryLod", OP_LOOKUP) \
    X(QUERY_SIZE, "textureSize", OP_LOOKUP) X(QUERY_LEVELS, "textureQueryLevels", OP_LOOKUP) \
    X(QUERY_SAMPLES, "textureSamples", OP_LOOKUP) X(IMAGE_LOAD, "imageLoad", OP_LOOKUP | OP_READS_TEXELS) \
    X(IMAGE_STORE, "imageStore", OP_LOOKUP | OP_EFFECT) X(TEXEL, "texel", OP_LOOKUP) \
    X(ATOMIC_ADD, "atomicAdd", OP_ATOMIC | OP_EFFECT) X(ATOMIC_MIN, "atomicMin", OP_ATOMIC | OP_EFFECT) \
    X(ATOMIC_MAX, "atomicMax", OP_ATOMIC | OP_EFFECT) X(ATOMIC_AND, "atomicAnd", OP_ATOMIC | OP_EFFECT) \
    X(ATOMIC_OR, "atomicOr", OP_ATOMIC | OP_EFFECT) X(ATOMIC_XOR, "atomicXor", OP_ATOMIC | OP_EFFECT) \
    X(ATOMIC_EXCHANGE, "atomicExchange", OP_ATOMIC | OP_EFFECT) \
    X(ATOMIC_COMPARE_SWAP, "atomicCompSwap", OP_ATOMIC | OP_EFFECT) \
    X(ATOMIC_LOAD, "atomicLoad", OP_ATOMIC | OP_EFFECT) \
    X(BARRIER, "barrier", OP_EFFECT) X(SHARED_FENCE, "memoryBarrierShared", OP_EFFECT) \
    X(DEVICE_FENCE, "memoryBarrierBuffer", OP_EFFECT) X(FULL_FENCE, "memoryBarrier", OP_EFFECT) \
    /* args[0] is the constant number of the stream. Emitting reads every output. */ \
    X(EMIT_VERTEX, "EmitVertex", OP_EFFECT) X(END_PRIMITIVE, "EndPrimitive", OP_EFFECT) \
    /* Expr.index holds the SubgroupOp, and Expr.scan how a reduction runs. */ \
    X(SUBGROUP_CALL, "subgroup", OP_SUBGROUP | OP_EFFECT) \
    /* Made by a back end only: Expr.text is the target's spelling, with $0, $1, ... for the operands. */ \
    X(NATIVE, "native", 0) X(NATIVE_EFFECT, "native", OP_EFFECT)

/* clang-format on */

#define IR_OP_ENUMERATOR(name, spelling, flags) OP_##name,
typedef enum Op { IR_OPS(IR_OP_ENUMERATOR) OP_COUNT } Op;

const char *op_spelling(Op op);
unsigned op_flags(Op op);

/* The operands of an OP_LOOKUP after its texture, in the order in which those present follow it. */
typedef enum TextureOperand {
    TEX_COORDINATE,
    TEX_REFERENCE,
    TEX_BIAS,
    TEX_LOD,
    TEX_DDX,
    TEX_DDY,
    TEX_OFFSET,
    TEX_SAMPLE,
    TEX_COMPONENT,
    TEX_VALUE,
    TEX_OPERAND_COUNT
} TextureOperand;

/* clang-format off */
#define IR_SUBGROUP_OPS(X) \
    X(ELECT, "subgroupElect") X(ALL, "subgroupAll") X(ANY, "subgroupAny") X(ALL_EQUAL, "subgroupAllEqual") \
    X(BROADCAST, "subgroupBroadcast") X(BROADCAST_FIRST, "subgroupBroadcastFirst") X(BALLOT, "subgroupBallot") \
    X(INVERSE_BALLOT, "subgroupInverseBallot") X(BALLOT_BIT, "subgroupBallotBitExtract") \
    X(BALLOT_COUNT, "subgroupBallotBitCount") X(BALLOT_LSB, "subgroupBallotFindLSB") \
    X(BALLOT_MSB, "subgroupBallotFindMSB") X(SHUFFLE, "subgroupShuffle") X(SHUFFLE_XOR, "subgroupShuffleXor") \
    X(SHUFFLE_UP, "subgroupShuffleUp") X(SHUFFLE_DOWN, "subgroupShuffleDown") X(ADD, "subgroupAdd") \
    X(MUL, "subgroupMul") X(MIN, "subgroupMin") X(MAX, "subgroupMax") X(AND, "subgroupAnd") X(OR, "subgroupOr") \
    X(XOR, "subgroupXor") X(QUAD_BROADCAST, "subgroupQuadBroadcast") X(QUAD_SWAP, "subgroupQuadSwap")

/* clang-format on */

#define IR_SUBGROUP_ENUMERATOR(name, spelling) SUBGROUP_##name,
typedef enum SubgroupOp { IR_SUBGROUP_OPS(IR_SUBGROUP_ENUMERATOR) SUBGROUP_OP_COUNT } SubgroupOp;
/* A clustered reduction has the cluster's size as its second operand. */
typedef enum Scan { SCAN_REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE, SCAN_CLUSTERED } Scan;

const char *subgroup_op_spelling(SubgroupOp op);

#endif
