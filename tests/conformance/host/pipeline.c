/* Sets the device's state, draws and dispatches. A payload called a description is Direct3D's own struct. */
#include "host.h"

#ifdef _WIN32
#include <string.h>

enum { MAX_UAVS = 8, MAX_TARGETS = 8, MAX_ELEMENTS = 32 };
enum stage { VERT, TESC, TESE, GEOM, FRAG, COMP };

ID3D11Device *device;
ID3D11DeviceContext *context;

/* Outputs are bound only during a draw or dispatch, so that the next one may read them. */
static struct {
    ID3D11RenderTargetView *targets[MAX_TARGETS];
    unsigned target_count;
    ID3D11DepthStencilView *depth;
    ID3D11UnorderedAccessView *uavs[MAX_UAVS];
} outputs;

#define EACH_STAGE(X, ...)                   \
    X(VERT, VS, VertexShader, __VA_ARGS__)   \
    X(TESC, HS, HullShader, __VA_ARGS__)     \
    X(TESE, DS, DomainShader, __VA_ARGS__)   \
    X(GEOM, GS, GeometryShader, __VA_ARGS__) \
    X(FRAG, PS, PixelShader, __VA_ARGS__)    \
    X(COMP, CS, ComputeShader, __VA_ARGS__)

/* For the verbs whose first arguments are STAGE_MASK REGISTER. */
#define BIND(stage, XS, Kind, What, object) \
    if (request->arg[0] & 1u << (stage))    \
        ID3D11DeviceContext_##XS##Set##What(context, request->arg[1], 1, &(object));

#define CREATE_AND_SET(stage, XS, Kind, status)                                                       \
    if (request->arg[0] == (stage)) {                                                                 \
        ID3D11##Kind *shader = NULL;                                                                  \
        (status) = ID3D11Device_Create##Kind(device, request->payload, request->size, NULL, &shader); \
        ID3D11DeviceContext_##XS##SetShader(context, own(shader), NULL, 0);                           \
    }

HRESULT reset(const struct request *request)
{
    (void)request;
    if (!device) {
        D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
        return D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1, D3D11_SDK_VERSION, &device, NULL,
                                 &context);
    }
    ID3D11DeviceContext_ClearState(context);
    release_owned();
    memset(slots, 0, sizeof slots);
    memset(&outputs, 0, sizeof outputs);
    return S_OK;
}

/* shader STAGE; payload: bytecode */
HRESULT set_shader(const struct request *request)
{
    HRESULT status = E_INVALIDARG;
    EACH_STAGE(CREATE_AND_SET, status)
    return status;
}

/* layout COUNT (SEMANTIC_INDEX FORMAT)...; payload: COUNT semantic names, each ended by NUL, then the vertex shader's
 * bytecode. Each element takes 16 bytes of a vertex. */
HRESULT set_layout(const struct request *request)
{
    D3D11_INPUT_ELEMENT_DESC elements[MAX_ELEMENTS] = {0};
    const unsigned *arg = request->arg;
    const char *cursor = request->payload, *end = cursor + request->size;
    if (arg[0] > MAX_ELEMENTS)
        return E_INVALIDARG;
    for (unsigned i = 0; i < arg[0]; i++, cursor += strlen(cursor) + 1)
        elements[i] = (D3D11_INPUT_ELEMENT_DESC){cursor, arg[1 + 2 * i], arg[2 + 2 * i], 0, 16 * i, 0, 0};
    ID3D11InputLayout *layout = NULL;
    HRESULT status = ID3D11Device_CreateInputLayout(device, elements, arg[0], cursor, end - cursor, &layout);
    ID3D11DeviceContext_IASetInputLayout(context, own(layout));
    return status;
}

/* vertices SLOT STRIDE */
HRESULT set_vertices(const struct request *request)
{
    ID3D11Buffer *buffer = (ID3D11Buffer *)slots[request->arg[0]];
    UINT offset = 0;
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &request->arg[1], &offset);
    return S_OK;
}

/* constants STAGE_MASK REGISTER SLOT */
HRESULT set_constants(const struct request *request)
{
    ID3D11Buffer *buffer = (ID3D11Buffer *)slots[request->arg[2]];
    EACH_STAGE(BIND, ConstantBuffers, buffer)
    return S_OK;
}

/* srv STAGE_MASK REGISTER SLOT; payload: description */
HRESULT set_srv(const struct request *request)
{
    ID3D11ShaderResourceView *view = NULL;
    HRESULT status =
        ID3D11Device_CreateShaderResourceView(device, slots[request->arg[2]], (void *)request->payload, &view);
    own(view);
    EACH_STAGE(BIND, ShaderResources, view)
    return status;
}

/* uav STAGE_MASK REGISTER SLOT; payload: description. All graphics stages share their UAVs. */
HRESULT set_uav(const struct request *request)
{
    if (request->arg[1] >= MAX_UAVS)
        return E_INVALIDARG;
    ID3D11UnorderedAccessView *view = NULL;
    HRESULT status =
        ID3D11Device_CreateUnorderedAccessView(device, slots[request->arg[2]], (void *)request->payload, &view);
    outputs.uavs[request->arg[1]] = own(view);
    return status;
}

/* sampler STAGE_MASK REGISTER; payload: description */
HRESULT set_sampler(const struct request *request)
{
    ID3D11SamplerState *state = NULL;
    HRESULT status = ID3D11Device_CreateSamplerState(device, (void *)request->payload, &state);
    own(state);
    EACH_STAGE(BIND, Samplers, state)
    return status;
}

/* targets DEPTH_SLOT_OR_0 COUNT SLOT... */
HRESULT set_targets(const struct request *request)
{
    const unsigned *arg = request->arg;
    HRESULT status = arg[1] <= MAX_TARGETS ? S_OK : E_INVALIDARG;
    for (unsigned i = 0; i < arg[1] && SUCCEEDED(status); i++) {
        status = ID3D11Device_CreateRenderTargetView(device, slots[arg[2 + i]], NULL, &outputs.targets[i]);
        own(outputs.targets[i]);
    }
    outputs.target_count = arg[1];
    outputs.depth = NULL;
    if (arg[0] && SUCCEEDED(status)) {
        D3D11_DEPTH_STENCIL_VIEW_DESC desc = {.Format = DXGI_FORMAT_D32_FLOAT,
                                              .ViewDimension = D3D11_DSV_DIMENSION_TEXTURE2D};
        status = ID3D11Device_CreateDepthStencilView(device, slots[arg[0]], &desc, &outputs.depth);
        own(outputs.depth);
    }
    return status;
}

/* viewports; payload: descriptions */
HRESULT set_viewports(const struct request *request)
{
    ID3D11DeviceContext_RSSetViewports(context, request->size / sizeof(D3D11_VIEWPORT), (void *)request->payload);
    return S_OK;
}

/* rasterizer; payload: description */
HRESULT set_rasterizer(const struct request *request)
{
    ID3D11RasterizerState *state = NULL;
    HRESULT status = ID3D11Device_CreateRasterizerState(device, (void *)request->payload, &state);
    ID3D11DeviceContext_RSSetState(context, own(state));
    return status;
}

/* blend SOURCE_FACTOR TARGET_FACTOR SOURCE_ALPHA_FACTOR TARGET_ALPHA_FACTOR */
HRESULT set_blend(const struct request *request)
{
    const unsigned *arg = request->arg;
    D3D11_BLEND_DESC desc = {.RenderTarget = {{TRUE, arg[0], arg[1], D3D11_BLEND_OP_ADD, arg[2], arg[3],
                                               D3D11_BLEND_OP_ADD, D3D11_COLOR_WRITE_ENABLE_ALL}}};
    ID3D11BlendState *state = NULL;
    HRESULT status = ID3D11Device_CreateBlendState(device, &desc, &state);
    ID3D11DeviceContext_OMSetBlendState(context, own(state), NULL, ~0u);
    return status;
}

/* depth_test ENABLED COMPARISON */
HRESULT set_depth_test(const struct request *request)
{
    D3D11_DEPTH_STENCIL_DESC desc = {
        .DepthEnable = request->arg[0], .DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL, .DepthFunc = request->arg[1]};
    ID3D11DepthStencilState *state = NULL;
    HRESULT status = ID3D11Device_CreateDepthStencilState(device, &desc, &state);
    ID3D11DeviceContext_OMSetDepthStencilState(context, own(state), 0);
    return status;
}

/* clear; payload: four floats */
HRESULT clear_color(const struct request *request)
{
    for (unsigned i = 0; i < outputs.target_count; i++)
        ID3D11DeviceContext_ClearRenderTargetView(context, outputs.targets[i], (const float *)request->payload);
    return S_OK;
}

/* clear_depth; payload: a float */
HRESULT clear_depth(const struct request *request)
{
    if (outputs.depth)
        ID3D11DeviceContext_ClearDepthStencilView(context, outputs.depth, D3D11_CLEAR_DEPTH,
                                                  *(const float *)request->payload, 0);
    return S_OK;
}

/* draw TOPOLOGY FIRST COUNT INSTANCES FIRST_INSTANCE */
HRESULT draw(const struct request *request)
{
    const unsigned *arg = request->arg, count = outputs.target_count;
    ID3D11DeviceContext_OMSetRenderTargetsAndUnorderedAccessViews(context, count, outputs.targets, outputs.depth, count,
                                                                  MAX_UAVS - count, outputs.uavs + count, NULL);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, arg[0]);
    ID3D11DeviceContext_DrawInstanced(context, arg[2], arg[3], arg[1], arg[4]);
    ID3D11DeviceContext_OMSetRenderTargetsAndUnorderedAccessViews(context, 0, NULL, NULL, 0, 0, NULL, NULL);
    return S_OK;
}

/* dispatch X Y Z */
HRESULT dispatch(const struct request *request)
{
    ID3D11UnorderedAccessView *none[MAX_UAVS] = {0};
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, MAX_UAVS, outputs.uavs, NULL);
    ID3D11DeviceContext_Dispatch(context, request->arg[0], request->arg[1], request->arg[2]);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, MAX_UAVS, none, NULL);
    return S_OK;
}
#endif
