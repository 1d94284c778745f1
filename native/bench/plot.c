/* Share over time as an SVG, in one panel without the shim and one with it. */
#include "bench.h"

enum { LEFT = 52, WIDTH = 720, HEIGHT = 160, FIRST_TOP = 66, PANEL = 220 };

static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73"};

static void label(FILE *svg, double x, double y, const char *anchor, double value,
                  const char *unit) {
    fprintf(svg, "<text x='%.0f' y='%.0f' text-anchor='%s' fill='#555'>%g%s</text>\n", x, y, anchor,
            value, unit);
}

static void panel(FILE *svg, int top, const char *title, const struct outcome *outcome) {
    double action = (double)WIDTH / outcome->samples;
    fprintf(svg, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", LEFT, top - 12, title);
    for (int percent = 0; percent <= 100; percent += 20) {
        double y = top + HEIGHT * (1 - percent / 100.0);
        fprintf(svg, "<path d='M%d %.0fh%d' stroke='#ddd'/>\n", LEFT, y, WIDTH);
        label(svg, LEFT - 8, y + 4, "end", percent, "%");
    }
    for (int second = 0; second <= outcome->samples * SAMPLE_SECONDS; second++)
        label(svg, LEFT + second / SAMPLE_SECONDS * action, top + HEIGHT + 18, "middle", second,
              " s");
    for (int i = 0; i < outcome->tenants; i++) {
        fprintf(svg, "<path fill='none' stroke='%s' stroke-width='2' d='", colours[i % 3]);
        for (int sample = 0; sample < outcome->samples; sample++)
            fprintf(svg, "%c%.1f %.1fh%.1f", sample ? 'L' : 'M', LEFT + sample * action,
                    top + HEIGHT * (1 - outcome->tenant[i].history[sample] / 100), action);
        fputs("'/>\n", svg);
    }
}

static void legend(FILE *svg, const struct outcome *outcome) {
    for (int i = 0; i < outcome->tenants; i++) {
        const struct group *group = outcome->tenant[i].group;
        int x = LEFT + i * WIDTH / outcome->tenants;
        fprintf(svg, "<path d='M%d 20h20' stroke='%s' stroke-width='3'/><text x='%d' y='24'>%s", x,
                colours[i % 3], x + 26, group->policy);
        if (group->cores)
            fprintf(svg, " %d", group->cores);
        if (group->leaves_at)
            fprintf(svg, ", from %g s to %g s", group->joins_at, group->leaves_at);
        fputs("</text>\n", svg);
    }
}

void plot(FILE *svg, const struct outcome *without, const struct outcome *with) {
    fprintf(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            LEFT + WIDTH + 28, FIRST_TOP + PANEL + HEIGHT + 32);
    legend(svg, with);
    panel(svg, FIRST_TOP, "Share of a simulated chip, without the shim", without);
    panel(svg, FIRST_TOP + PANEL, "With the shim", with);
    fputs("</svg>\n", svg);
}
