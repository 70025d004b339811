/* The TreeLSTM of `nn/cells.py` and the switch of `nn/switch.py`, from the leaves up. */
#include "core.h"

typedef struct {
    Int width, pool_size;
    Linear word;   /* to the columns update, i and o */
    Linear phrase; /* to i, o, f_left, f_right, each function, and each function's score */
} Cell;

typedef struct {
    Int max_length, mixes_cell;
    Linear whole, hidden, output;
} Switch;

/* A row for each candidate, as in `nn/memory.py`. `meaning` is NULL if there is no memory. */
typedef struct {
    const Int *of_node; /* each node's candidate, or -1 */
    const float *meaning, *rated, *evidence, *verdicts;
} Candidates;

/* A row for each node; in `mixture`, for each phrase. */
typedef struct {
    float *h, *c, *mixture, *logits, *alpha;
} States;

static void leaf(const float *restrict columns, Int width, float *restrict h, float *restrict c) {
    const float *update = columns, *i = update + width, *o = i + width;
    for (Int k = 0; k < width; k++) c[k] = squash(update[k]) * sigmoid(i[k]);
    for (Int k = 0; k < width; k++) h[k] = sigmoid(o[k]) * squash(c[k]);
}

KERNEL leaves(const Cell *cell, const float *inputs, Int rows, float *h, float *c) {
    Int width = cell->width;
    float *columns = new_floats(BLOCK * 3 * width);
    if (!columns) return NO_MEMORY;
    for (Int first = 0; first < rows; first += BLOCK) {
        Int count = smaller(BLOCK, rows - first);
        linear(&cell->word, inputs + first * cell->word.inputs, count, columns);
        for (Int row = 0, at = first * width; row < count; row++, at += width)
            leaf(columns + row * 3 * width, width, h + at, c + at);
    }
    free(columns);
    return 0;
}

/* Liu et al. (2017), equations 1 to 3. */
static void phrase(
    const float *restrict columns, Int width, const float *restrict left_c,
    const float *restrict right_c, float *restrict h, float *restrict c
) {
    const float *i = columns, *o = i + width, *f_left = o + width, *f_right = f_left + width;
    const float *update = f_right + width;
    for (Int k = 0; k < width; k++) c[k] = squash(update[k]) * sigmoid(i[k]);
    for (Int k = 0; k < width; k++)
        c[k] += left_c[k] * sigmoid(f_left[k]) + right_c[k] * sigmoid(f_right[k]);
    for (Int k = 0; k < width; k++) h[k] = sigmoid(o[k]) * squash(c[k]);
}

static void move_towards(
    float *restrict state, const float *restrict goal, float alpha, Int width
) {
    for (Int k = 0; k < width; k++) state[k] = alpha * goal[k] + (1 - alpha) * state[k];
}

/* Equations 5 to 8, at some `nodes`. `pairs` has the h of each one's two children. */
static void apply_switch(
    const Switch *sw, const Candidates *known, const Int *nodes, Int count, const float *pairs,
    const States *states, float *scratch
) {
    Int width = sw->whole.outputs, n_hidden = sw->hidden.outputs;
    float *wholes = scratch, *inputs = wholes + BLOCK * width, *hidden = inputs + BLOCK * 3 * width;
    float logits[BLOCK];

    linear(&sw->whole, pairs, count, wholes);
    for (Int row = 0; row < count; row++) {
        Int candidate = known->of_node[nodes[row]];
        float *restrict whole = wholes + row * width;
        if (candidate >= 0 && known->meaning) {
            const float *meaning = known->meaning + candidate * width;
            float share = 1 - known->rated[candidate];
            for (Int k = 0; k < width; k++) whole[k] = meaning[k] + share * whole[k];
        }
        float *restrict h_n = append(inputs + row * 3 * width, pairs + row * 2 * width, 2 * width);
        for (Int k = 0; k < width; k++) h_n[k] = squash(whole[k]);
    }

    linear(&sw->hidden, inputs, count, hidden);
    for (Int row = 0; row < count; row++) {
        Int candidate = known->of_node[nodes[row]];
        if (candidate < 0 || !known->meaning) continue;
        const float *restrict evidence = known->evidence + candidate * n_hidden;
        for (Int k = 0; k < n_hidden; k++) hidden[row * n_hidden + k] += evidence[k];
    }
    for (Int k = 0; k < count * n_hidden; k++) hidden[k] = squash(hidden[k]);

    linear(&sw->output, hidden, count, logits);
    for (Int row = 0; row < count; row++) {
        Int node = nodes[row], candidate = known->of_node[node];
        int is_settled = candidate >= 0 && !isnan(known->verdicts[candidate]);
        float alpha = is_settled ? known->verdicts[candidate] : sigmoid(logits[row]);
        states->logits[node] = logits[row];
        states->alpha[node] = alpha;
        move_towards(states->h + node * width, inputs + (3 * row + 2) * width, alpha, width);
        if (sw->mixes_cell)
            move_towards(states->c + node * width, wholes + row * width, alpha, width);
    }
}

/* `states` starts with the leaves' h and c. `sw` and `known` may both be NULL. */
KERNEL sweep(
    const Cell *cell, const Switch *sw, const Candidates *known, const Forest *forest,
    const States *states
) {
    Int width = cell->width, n_columns = cell->phrase.outputs, n_leaves = forest->level_sizes[0];
    Int for_switch = sw ? 4 * width + sw->hidden.outputs : 0;
    float *pairs = new_floats(BLOCK * (2 * width + n_columns + for_switch));
    if (!pairs) return NO_MEMORY;
    float *columns = pairs + BLOCK * 2 * width, *h = states->h, *c = states->c;

    Int first = n_leaves;
    for (Int level = 1; level < forest->n_levels; level++) {
        for (Int end = first + forest->level_sizes[level], count; first < end; first += count) {
            count = smaller(BLOCK, end - first);
            const Int *children = forest->children + 2 * (first - n_leaves);
            for (Int i = 0; i < 2 * count; i++)
                append(pairs + i * width, h + children[i] * width, width);
            linear(&cell->phrase, pairs, count, columns);

            Int switched[BLOCK], n_switched = 0;
            for (Int row = 0, node = first; row < count; row++, node++) {
                float *own = columns + row * n_columns, *functions = own + 4 * width;
                if (cell->pool_size) {
                    Int size = cell->pool_size;
                    mix_pool(functions, size, width);
                    append(
                        states->mixture + (node - n_leaves) * size, functions + size * width, size
                    );
                }
                const float *left_c = c + children[2 * row] * width;
                const float *right_c = c + children[2 * row + 1] * width;
                phrase(own, width, left_c, right_c, h + node * width, c + node * width);

                Int length = forest->ends[node] - forest->starts[node];
                if (sw && (length <= sw->max_length || known->of_node[node] >= 0)) {
                    float *pair = pairs + n_switched * 2 * width;
                    if (n_switched < row) append(pair, pairs + row * 2 * width, 2 * width);
                    switched[n_switched++] = node;
                }
            }
            if (n_switched)
                apply_switch(
                    sw, known, switched, n_switched, pairs, states, columns + BLOCK * n_columns
                );
        }
    }
    free(pairs);
    return 0;
}
