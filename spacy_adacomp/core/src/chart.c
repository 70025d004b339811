/* CKY, as in `trees/chart.py`. */
#include "core.h"

/* The best score under each span of the words from `start` to `end`. It is held twice, by first
 * word and width and by end and width, so that a span's splits are read from two rows. */
typedef struct {
    Int start, end, stride;
    double *by_start, *by_end;
} Chart;

/* Where the next node goes in each of the arrays of `Forest.by_height`. */
typedef struct {
    Int count, *starts, *ends, *trees, *heights, *children;
} Nodes;

/* The width of the left child. Of equally good ones, the first wins. */
static Int best_split(const Chart *chart, Int first, Int width, double *score) {
    const double *lefts = chart->by_start + first * chart->stride;
    const double *rights = chart->by_end + (first + width) * chart->stride;
    Int best = 1;
    double highest = lefts[1] + rights[width - 1];
    for (Int left = 2; left < width; left++) {
        double total = lefts[left] + rights[width - left];
        best = total > highest ? left : best;
        highest = total > highest ? total : highest;
    }
    *score = highest;
    return best;
}

/* `scores` starts at the chart's first word, and has `longest` columns. */
static void fill(Chart *chart, const double *scores, Int longest) {
    Int n = chart->end - chart->start;
    for (Int width = 1; width <= n; width++) {
        for (Int first = 0; first + width <= n; first++) {
            double score = 0;
            if (width > 1) {
                best_split(chart, first, width, &score);
                score += scores[first * longest + first + width - 1];
            }
            chart->by_start[first * chart->stride + width] = score;
            chart->by_end[(first + width) * chart->stride + width] = score;
        }
    }
}

static Int add_tree(const Chart *chart, Nodes *nodes, Int tree, Int start, Int end) {
    Int node = nodes->count++, left = 0, right = 0, height = 0;
    if (end - start > 1) {
        double score;
        Int middle = start + best_split(chart, start - chart->start, end - start, &score);
        left = add_tree(chart, nodes, tree, start, middle);
        right = add_tree(chart, nodes, tree, middle, end);
        height = 1 + nodes->heights[nodes->heights[left] > nodes->heights[right] ? left : right];
    }
    nodes->starts[node] = start;
    nodes->ends[node] = end;
    nodes->trees[node] = tree;
    nodes->heights[node] = height;
    nodes->children[2 * node] = left;
    nodes->children[2 * node + 1] = right;
    return node;
}

/* The best tree under each of `spans`, in preorder. `scores` is (sentences, longest, longest).
 * `result` gets six rows of `n_nodes`: starts, ends, trees, heights, and (n_nodes, 2) children. */
KERNEL decode(
    const double *scores, Int longest, const Int *sentence_of, const Int *position,
    const Int *spans, Int n_spans, Int n_nodes, Int *result
) {
    Int side = longest + 1;
    double *cells = malloc((size_t)(2 * side * side) * sizeof(double));
    if (!cells) return NO_MEMORY;
    Chart chart = {0, 0, side, cells, cells + side * side};
    Nodes nodes = {0,
                   result,
                   result + n_nodes,
                   result + 2 * n_nodes,
                   result + 3 * n_nodes,
                   result + 4 * n_nodes};
    for (Int tree = 0; tree < n_spans; tree++) {
        Int start = spans[2 * tree], end = spans[2 * tree + 1];
        if (start < chart.start || end > chart.end) {
            Int row = sentence_of[start] * longest + position[start];
            chart.start = start;
            chart.end = end;
            fill(&chart, scores + row * longest + position[start], longest);
        }
        add_tree(&chart, &nodes, tree, start, end);
    }
    free(cells);
    return 0;
}
