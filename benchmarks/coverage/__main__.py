"""Run the coverage study and print its tables. docs/statistics.md gives the command."""

import argparse
import time
from functools import partial
from pathlib import Path

from benchmarks.coverage import (
    any_failure,
    audits,
    counts,
    differences,
    groups,
    mixes,
    peers,
    real,
    slices,
)
from benchmarks.coverage.plot import save_plot

SIMULATED = {
    "One share": (counts.shares, 2800),
    "Corrected rate": (counts.corrected, 7000),
    "Difference of two rates": (counts.differences, 2800),
    "Kappa": (counts.kappas, 7000),
    "Audited rate": (audits.by_verdict, 3500),
    "Audited rate with a signal": (audits.by_signal, 700),
    "Two numbers from an audit": (audits.weighted_numbers, 1400),
    "Groups: ranges": (groups.ranges, 700),
    "Groups: audits": (groups.audits, 700),
    "Groups: duplicates": (groups.duplicates, 700),
    "Later estimates": (audits.later_estimates, 1000),
    "Later differences": (audits.later_differences, 500),
    "Own labels: differences": (differences.simulated, 500),
    "Own labels: differences in sessions": (differences.in_sessions, 500),
    "Any failure": (any_failure.simulated, 1000),
    "Slices": (slices.simulated, 3000),
}
PLOTTED = ("Corrected rate", "Audited rate")


def print_table(summaries):
    print(
        "| method | settings x runs | holds: mean | worst | mean width | zero width | efficiency |"
    )
    print("|---" * 7 + "|")
    for s in summaries.values():
        gain = f"{s.efficiency:.2f} ({s.efficiency_on_traffic:.2f})" if s.efficiency else ""
        print(
            f"| {s.method} | {len(s.holds)} x {s.runs:,} | {s.mean:.1%} | {s.worst:.1%} "
            f"| {s.width:.4f} | {s.zero_width:.1%} | {gain} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds nq301/ and llmbar/")
    parser.add_argument("--plot", type=Path, help="where to save the plot")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of runs")
    parser.add_argument("--only", default="", help="run the studies whose title holds this")
    options = parser.parse_args()
    studies = dict(SIMULATED)
    for name in real.JUDGES if options.data else ():
        source = {"folder": options.data, "name": name}
        studies[f"Corrected rate on {name}"] = (partial(real.corrected, **source), 1400)
        studies[f"Audited rate on {name}"] = (partial(real.audits, **source), 700)
        studies[f"Audit of whole groups on {name}"] = (partial(real.grouped_audits, **source), 1400)
        studies[f"Own labels: differences on {name}"] = (
            partial(differences.resampled, **source),
            500,
        )
        studies[f"Any failure on {name}"] = (partial(any_failure.resampled, **source), 1000)
        studies[f"Slices on {name}"] = (partial(slices.resampled, **source), 1500)
    results, started = {}, time.monotonic()
    for title, (study, runs) in studies.items():
        if options.only in title:
            print(f"\n## {title}\n")
            results[title] = study(max(1, round(runs * options.scale)), peers).summaries()
            print_table(results[title])
    if options.only in "Drift":
        print("\n## Drift\n\n| what happened | labels | audits that say drifted |\n|---|---|---|")
        for (drift, labels), said in audits.drift_alarms(
            max(1, round(350 * options.scale))
        ).items():
            print(f"| {drift} | {labels} | {said:.1%} |")
    if options.only in "Mix shift":
        print("\n## Mix shift\n")
        mixes.print_outcomes(max(1, round(200 * options.scale)))
    if options.only in "Groups: false alarms":
        print("\n## Groups: false alarms\n\n| test | runs that find something |\n|---|---|")
        for test, said in groups.false_alarms(max(1, round(3500 * options.scale))).items():
            print(f"| {test} | {said:.1%} |")
    if options.only in "Slices: findings":
        print("\n## Slices: findings\n\n| table | tables that find a difference |\n|---|---|")
        for table, said in slices.findings(max(1, round(2000 * options.scale))).items():
            print(f"| {table} | {said:.1%} |")
    if options.plot:
        save_plot({t: found for t, found in results.items() if t.startswith(PLOTTED)}, options.plot)
    print(f"\n{time.monotonic() - started:.0f} s wall, {time.process_time():.0f} s CPU")


main()
