"""False alarms over a year of steady runs, and the delay in catching a rise. Seeded.

    python benchmarks/alerts.py [YEARS]

In a steady year the true rate sits exactly at the limit, which is the worst case for that alert.
Each simulated year has its own final test, whose error then stays the same on every day.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from truerate.stats import (
    Runs,
    Tally,
    Watch,
    contradicts_test,
    design_effect,
    flagged_share_at_limit,
    sequential,
)

ALERTS = ("over the limit", "rate rose", "no verdicts", "drift", "no rate")
DRIFT_TRACES = 40
FLIP_PASSES = 3


@dataclass(frozen=True)
class Setting:
    name: str
    catches: float = 0.92
    agrees: float = 0.92
    labels: int = 40
    sample: int = 200
    runs: int = 365
    # Traces come in conversations of this size, which fail and are misjudged as one.
    group: int = 1
    # The true rate of each run is drawn afresh, with this relative standard deviation.
    wobble: float = 0.0

    def flagged_share(self, rate):
        return rate * self.catches + (1 - rate) * (1 - self.agrees)


SETTINGS = (
    Setting("92/92, 200 a day"),
    Setting("92/92, 1,000 a day", sample=1000),
    Setting("92/92, 50 a day", sample=50),
    Setting("85/85, 10 labels a class", catches=0.85, agrees=0.85, labels=10),
    Setting("97/98, 200 labels a class", catches=0.97, agrees=0.98, labels=200),
    Setting("groups of 5", group=5),
    Setting("true rate wobbles by a third", wobble=1 / 3),
    Setting("200 an hour", runs=8760),
)


def tallies(random, setting, shares):
    groups, size = setting.sample // setting.group, setting.group
    counts = random.binomial(groups, shares).tolist()
    by_count = {
        count: Tally(
            count * size,
            groups * size,
            design_effect([(size, size)] * count + [(size, 0)] * (groups - count)),
        )
        for count in set(counts)
    }
    return [by_count[count] for count in counts]


def flags(random, setting, rate, runs):
    rates = np.clip(random.normal(rate, rate * setting.wobble, runs), 0, 1)
    return tallies(random, setting, setting.flagged_share(rates))


def flips(random, passes):
    """Most tuning traces always get one verdict, and a few are close calls."""
    fail_chance = random.beta(0.05, 0.05, DRIFT_TRACES)
    verdicts = random.random((passes + 1, DRIFT_TRACES)) < fail_chance
    return [Tally(count, DRIFT_TRACES) for count in (verdicts[1:] != verdicts[0]).sum(1).tolist()]


def first_alarm(test, tallies, start=0):
    """How many runs after `start` the test first found a rise."""
    runs = Runs(tallies[:start])
    for number, tally in enumerate(tallies[start:], 1):
        runs.add(tally)
        if (change := test(runs)) and change.is_up:
            return number
    return None


def final_test(random, setting):
    caught, agreed = random.binomial(setting.labels, [setting.catches, setting.agrees]).tolist()
    return {"caught": caught, "failures": setting.labels, "agreed": agreed, "good": setting.labels}


def loses_its_rate(setting, test, tallies):
    """Whether a day of windows in a row, and at least two, contradict the test."""
    shares = sliding_window_view([run.rate for run in tallies], max(2, setting.runs // 365))
    by_share = {run.rate: run for run in tallies}

    def contradiction(share):
        run = by_share[share]
        flagged, sampled = run.count / run.design_effect, run.total / run.design_effect
        return contradicts_test(**test, flagged=flagged, sampled=sampled)

    # If any stretch does, the lowest or the highest does, even at its mildest window.
    lowest, highest = shares.max(1).min(), shares.min(1).max()
    return contradiction(lowest) == "too_few" or contradiction(highest) == "too_many"


def runs_to_limit_alert(random, setting, rate, runs, limit=0.05):
    """The runs until `over_limit`, and until either it or `limit_in_doubt`."""
    test, flagged = final_test(random, setting), flags(random, setting, rate, runs)
    line = flagged_share_at_limit(**test, limit=limit)
    likely = (limit * test["caught"] + (1 - limit) * (setting.labels - test["agreed"])) / test[
        "good"
    ]
    watch = Watch(sequential.LIMIT_SAMPLING_BUDGET, setting.runs)
    over = first_alarm(lambda runs: watch.beyond(runs, line), flagged) or np.inf
    doubt = first_alarm(
        lambda runs: sequential.stays_above(runs, likely, 3) and watch.beyond(runs, likely), flagged
    )
    return over, min(over, doubt or np.inf)


def onset_error(random, setting):
    """By how many runs `rate_rose` misdates a rise from 5% to 15%, when it first sees it."""
    watch = Watch(sequential.RISE_BUDGET, setting.runs)
    runs = flags(random, setting, 0.05, 21) + flags(random, setting, 0.15, 60)
    taken = first_alarm(watch.shift, runs, start=21)
    return abs(watch.shift(Runs(runs[: 21 + taken])).runs - taken) if taken else np.inf


def print_limit_alerts(years):
    print("\n| setting | true rate | runs | over_limit | it or limit_in_doubt | median runs |")
    random = np.random.default_rng(0)
    for setting in (SETTINGS[0], SETTINGS[3]):
        for rate, runs in ((0.25, 10), (0.05, 365), (0.02, 365)):
            found = np.array(
                [runs_to_limit_alert(random, setting, rate, runs) for _ in range(years)]
            )
            over, either = np.isfinite(found).mean(0)
            wait = np.quantile(found[:, 1], 0.5, method="higher")
            print(f"| {setting.name} | {rate:.0%} | {runs} | {over:.1%} | {either:.1%} | {wait} |")
    errors = np.array([onset_error(random, SETTINGS[0]) for _ in range(years)])
    print(f"\nOnset exact {np.mean(errors == 0):.0%}, within one run {np.mean(errors <= 1):.0%}")


def steady_year(random, setting, rate=0.05):
    """Which of the alerts went off."""
    flagged = flags(random, setting, rate, setting.runs)
    unanswered = tallies(random, setting, np.full(setting.runs, 0.005))
    test = final_test(random, setting)
    line = flagged_share_at_limit(**test, limit=rate)
    limit = Watch(sequential.LIMIT_SAMPLING_BUDGET, setting.runs)
    rise = Watch(sequential.RISE_BUDGET, setting.runs)
    silence = Watch(sequential.NO_VERDICT_BUDGET, setting.runs)
    drift = Watch(sequential.DRIFT_BUDGET, 365)
    alarms = (
        first_alarm(lambda runs: limit.beyond(runs, line), flagged),
        first_alarm(rise.shift, flagged),
        first_alarm(silence.shift, unanswered),
        first_alarm(drift.shift, flips(random, FLIP_PASSES + 365), FLIP_PASSES),
    )
    return [alarm is not None for alarm in alarms] + [loses_its_rate(setting, test, flagged)]


def runs_to_catch(random, setting):
    """After three steady months at 5%, the rate becomes 10%. Infinite if missed for three more."""
    watch, months = Watch(sequential.RISE_BUDGET, setting.runs), setting.runs // 4
    runs = flags(random, setting, 0.05, months) + flags(random, setting, 0.10, months)
    return first_alarm(watch.shift, runs, start=months) or np.inf


def main(years):
    print(f"| setting | years | any false alarm | {' | '.join(ALERTS)} | runs to catch 5% to 10%: "
          "median | 90th percentile |")  # fmt: skip
    print("|---" * 10 + "|")
    for seed, setting in enumerate(SETTINGS):
        random = np.random.default_rng(seed)
        # An hourly year has 24 times the looks.
        count = years if setting.runs <= 365 else max(1, years // 10)
        alarms = np.array([steady_year(random, setting) for _ in range(count)])
        delays = [runs_to_catch(random, setting) for _ in range(count)]
        shares = [f"{share:.1%}" for share in (alarms.any(1).mean(), *alarms.mean(0))]
        waits = np.quantile(delays, [0.5, 0.9], method="higher")
        cells = [f"{wait:.0f}" if np.isfinite(wait) else "missed" for wait in waits]
        print("|", " | ".join([setting.name, str(count), *shares, *cells]), "|", flush=True)
    print_limit_alerts(years)
    print(f"\nCPU {time.process_time():.0f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
