/* The sweep of `nn/descent.py`, from the roots down. */
#include "core.h"

typedef struct {
    Int pool_size;
    Linear root, sides;
    Linear child; /* to the gate, each function, and each function's score */
} Descent;

static void hard_tanh(float *values, Int count) {
    for (Int k = 0; k < count; k++) values[k] = clamp(values[k], 1);
}

static void child_state(
    const float *restrict columns, const float *restrict above, Int width, float *restrict state
) {
    const float *gate = columns, *update = gate + width;
    for (Int k = 0; k < width; k++) {
        float fresh = clamp(update[k], 1);
        state[k] = fresh + sigmoid(gate[k]) * (above[k] - fresh);
    }
}

/* Give the children of some `parents` their states. */
static void pass_down(
    const Descent *layers, const Forest *forest, const Int *parents, Int count, const float *hidden,
    float *states, float *scratch
) {
    Int width = layers->root.outputs, node_width = layers->root.inputs;
    float *pairs = scratch, *sides = pairs + BLOCK * node_width, *inputs = sides + BLOCK * width;
    float *columns = inputs + BLOCK * 2 * width;
    Int children[BLOCK];
    for (Int i = 0; i < 2 * count; i++) {
        children[i] = forest->children[2 * (parents[i / 2] - forest->level_sizes[0]) + i % 2];
        append(pairs + i * node_width, hidden + children[i] * node_width, node_width);
    }
    linear(&layers->sides, pairs, count, sides);
    hard_tanh(sides, 2 * count * width);
    for (Int i = 0; i < 2 * count; i++) {
        float *side = append(inputs + i * 2 * width, states + parents[i / 2] * width, width);
        append(side, sides + i * width, width);
    }
    linear(&layers->child, inputs, 2 * count, columns);
    for (Int i = 0; i < 2 * count; i++) {
        float *own = columns + i * layers->child.outputs;
        mix_pool(own + width, layers->pool_size, width);
        child_state(own, inputs + i * 2 * width, width, states + children[i] * width);
    }
}

/* For each word under one of `roots`, its leaf's state goes to its row of `result`. */
KERNEL descend(
    const Descent *layers, const Forest *forest, const Int *roots, Int n_roots, const float *hidden,
    Int n_nodes, float *result
) {
    Int width = layers->root.outputs, node_width = layers->root.inputs;
    Int n_scratch = BLOCK * (node_width + 3 * width + layers->child.outputs);
    float *states = new_floats(n_nodes * width + n_scratch);
    char *is_wanted = calloc((size_t)n_nodes + 1, 1); /* by tree */
    if (!states || !is_wanted) {
        free(states);
        free(is_wanted);
        return NO_MEMORY;
    }
    for (const Int *root = roots; root < roots + n_roots; root++) {
        is_wanted[forest->trees[*root]] = 1;
        linear(&layers->root, hidden + *root * node_width, 1, states + *root * width);
        hard_tanh(states + *root * width, width);
    }

    Int node = n_nodes;
    for (Int level = forest->n_levels - 1; level > 0; level--) {
        for (Int first = node - forest->level_sizes[level]; node > first;) {
            Int parents[BLOCK / 2], count = 0;
            while (node > first && count < BLOCK / 2)
                if (is_wanted[forest->trees[--node]]) parents[count++] = node;
            pass_down(layers, forest, parents, count, hidden, states, states + n_nodes * width);
        }
    }
    while (node--)
        if (is_wanted[forest->trees[node]])
            append(result + forest->starts[node] * width, states + node * width, width);
    free(states);
    free(is_wanted);
    return 0;
}
