/* A Windows program, run under Wine, that lends Microsoft's HLSL compilers and a Direct3D 11 device to a Linux process.
 *
 * Request: one line "VERB PAYLOAD_BYTES INT...", then the payload. The integers are Direct3D's own enum values.
 * Reply:   one line "OK_FLAG PAYLOAD_BYTES", then the payload.
 * Only the compilers and read reply, so that a draw costs one round trip; read reports the first failure since reset.
 * harness/direct3d.py is the other end. */
#ifndef CONFORMANCE_HOST_H
#define CONFORMANCE_HOST_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_ARGS = 140, MAX_SLOTS = 256 };

struct request {
    unsigned arg[MAX_ARGS];
    char *payload;
    unsigned size;
};

/* Tools that parse every C file of the project for Linux see no Windows headers, and so nothing more. */
#ifdef _WIN32
#define COBJMACROS
#include <d3d11.h>

typedef HRESULT verb_function(const struct request *request);

extern ID3D11Device *device;
extern ID3D11DeviceContext *context;
extern ID3D11Resource *slots[MAX_SLOTS]; /* buffers and textures, numbered by the caller from 1 */

void reply(bool ok, const void *data, size_t size);
void release(void *object);
/* Keeps an object until the next reset, and returns it. */
void *own(void *object);
void release_owned(void);

verb_function compile_with_fxc, compile_with_dxc, disassemble;

verb_function create_buffer, write_buffer, create_texture, resolve_texture, stage_resource, read_staged;

verb_function reset, set_shader, set_layout, set_vertices, set_constants, set_srv, set_uav, set_sampler, set_targets,
    set_viewports, set_rasterizer, set_blend, set_depth_test, clear_color, clear_depth, draw, dispatch;
#endif

#endif
