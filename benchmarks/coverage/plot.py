"""Each setting's coverage as one dot, by study and method."""

import matplotlib.pyplot as plt
import numpy as np

OURS, THEIRS = "#0072b2", "#d55e00"


def save_plot(studies, path):
    heights = [len(summaries) + 0.6 for summaries in studies.values()]
    plt.rcParams.update({"font.size": 9, "axes.spines.top": False, "axes.spines.right": False})
    figure, panels = plt.subplots(
        len(studies),
        figsize=(8.5, 0.8 + 0.3 * sum(heights)),
        height_ratios=heights,
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    jitter = np.random.default_rng(0)
    for (title, summaries), (panel,) in zip(studies.items(), panels, strict=True):
        for row, summary in enumerate(summaries.values()):
            colour = THEIRS if "judgy" in summary.method or "glide" in summary.method else OURS
            rows = row + jitter.uniform(-0.25, 0.25, len(summary.holds))
            panel.scatter(100 * np.array(summary.holds), rows, s=9, alpha=0.55, color=colour, lw=0)
        panel.set_yticks(range(len(summaries)), list(summaries))
        panel.set_ylim(len(summaries) - 0.4, -0.6)
        panel.axvline(95, color="black", linewidth=0.7, linestyle="--")
        panel.set_title(title, loc="left", fontweight="bold", fontsize=9)
    panels[-1, 0].set_xlabel("Runs in which the 95% range held the truth (%). One dot a setting.")
    figure.savefig(path, dpi=110)
