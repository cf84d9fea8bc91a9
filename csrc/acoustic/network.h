/* The streaming int8 network: a chain of layers, each a matrix over this step's input and earlier ones. */
#ifndef EASR_NETWORK_H
#define EASR_NETWORK_H

#include "../kernels/kernels.h"

#define EASR_MAX_LAYERS 24
#define EASR_MAX_ROWS 4096
#define EASR_MAX_LOOK_AHEAD 8

typedef struct {
    uint32_t inputs, n_layers, look_ahead, reserved[13];
} easr_network_header;

/* In the bundle, each is followed by its weights, and then by biases, scales and row sums for each row. */
typedef struct {
    uint32_t rows;
    uint32_t taps, gap; /* It sees `taps` steps, `gap` apart, newest first. */
    int32_t floor;      /* 0 rectifies. */
    int32_t skip_q10;   /* The share that is added of the output of the layer two back. */
    int32_t offset_q10;
    uint32_t reserved[10];
} easr_layer_header;

typedef struct {
    const easr_layer_header *header;
    easr_matrix matrix;
    const int32_t *biases, *scales;
    int8_t *past; /* Earlier inputs, newest first. */
} easr_layer;

typedef struct {
    const easr_kernels *kernels;
    uint32_t n_layers, look_ahead, outputs;
    uint32_t next_layer; /* Of a pass that is under way, or 0. */
    easr_layer layers[EASR_MAX_LAYERS];
    int8_t *activations[2], *gathered;
    int32_t *sums;
} easr_network;

/* Whether its rows have the sums that it says, and no kernel can saturate on it. */
bool easr_matrix_valid(const easr_matrix *matrix);
/* Whether the section is a network with this many inputs and outputs. */
bool easr_network_valid(easr_span section, uint32_t inputs, uint32_t outputs);
void easr_network_layout(easr_network *network, easr_arena *arena, easr_span section, const easr_kernels *kernels);
void easr_network_reset(easr_network *network);

static inline uint32_t easr_network_last_columns(const easr_network *network) {
    return network->layers[network->n_layers - 1].matrix.columns;
}

static inline uint32_t easr_layer_effort(const easr_layer *layer) {
    return EASR_BATCH * layer->matrix.rows * (layer->matrix.columns + 32);
}

/* Takes the inputs of EASR_BATCH steps through all layers but the last, and returns the last one's inputs. */
const int8_t *easr_network_hidden(easr_network *network, const int8_t *inputs);
/* The same, while there is effort left. If it returns NULL, call it again with the same inputs. */
const int8_t *easr_network_advance(easr_network *network, const int8_t *inputs, easr_effort *effort);
/* The last layer's rows for each step, not narrowed. They describe the input of `look_ahead` steps before. */
const int32_t *easr_network_last(easr_network *network, const int8_t *hidden);

#endif
