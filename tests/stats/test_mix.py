import random

from truerate.stats import Kind, Mix, Traits, combined, mix_of, moved_kind


def traces(name, count, **fields):
    values = {field: [value] for field, value in fields.items()}
    return [Traits(values, 500, f"{name}{number}") for number in range(count)]


def test_a_field_that_the_test_happened_to_miss_is_known_from_the_other_labels():
    mix = mix_of(traces("f", 20), traces("g", 20), traces("p", 3, escalated="yes"))
    flagged = traces("a", 200, escalated="yes") + traces("b", 20)
    rest = traces("c", 400, escalated="yes") + traces("d", 380)
    moved = moved_kind(mix, flagged, rest, failure_rates=(0.1, 0.3))
    assert (moved.kind, moved.field, moved.before, moved.after) == (
        Kind.PRESENT,
        "escalated",
        0,
        0.6,
    )


def test_a_field_that_goes_with_failure_may_follow_the_rate_and_no_further():
    mix = mix_of(traces("f", 100, thumb="down"), traces("g", 100, thumb="up"))
    sample = traces("a", 50, thumb="down"), traces("b", 950, thumb="up")
    assert moved_kind(mix, *sample, failure_rates=(0.03, 0.08)) is None
    assert moved_kind(mix, *sample, failure_rates=(0.4, 0.5)).field == "thumb"


def test_two_small_tests_together_show_what_neither_does():
    small = mix_of(traces("f", 5, lang="en"), traces("g", 5, lang="en"), traces("p", 2, lang="de"))
    sample = traces("a", 100, lang="de"), traces("b", 250, lang="de") + traces("c", 650, lang="en")
    assert moved_kind(small, *sample, failure_rates=(0, 0.2)) is None
    assert moved_kind(combined([small] * 4), *sample, failure_rates=(0, 0.2)).after == 0.35


def test_untidy_fields_survive_the_lock_and_give_shares():
    rng = random.Random(0)

    def untidy(count):
        def value():
            return rng.choice(["a", "b", 0.0, -1e300, 1e-300, rng.random(), rng.random() * 1e9])

        held = [name for name in "wxyz" if rng.random() < 0.7]
        return [
            Traits(
                {
                    n: [value() for _ in range(rng.randint(1, 3))]
                    for n in held
                    if rng.random() < 0.6
                },
                rng.choice([0, 10, 10**6]),
                str(rng.randrange(30)),
            )
            for _ in range(count)
        ]

    moves = []
    for _ in range(150):
        mixes = [mix_of(*(untidy(rng.choice([0, 1, 25])) for _ in range(3))) for _ in range(2)]
        assert [Mix.model_validate_json(mix.model_dump_json()) for mix in mixes] == mixes
        sample = untidy(rng.choice([0, 40])), untidy(rng.choice([0, 1, 80]))
        moves += filter(
            None, [moved_kind(combined(mixes), *sample, failure_rates=(0, rng.random()))]
        )
    assert moves and all(0 <= move.before < move.after <= 1 for move in moves)
