"""The stages that split the labels and measure a judge against them."""

from truerate.tasks.stage import stage
from truerate.validation import final_tests, rounds

assign_splits = stage(rounds.split_for_tuning)
freeze_version = stage(rounds.version_for_tuning)
measure_agreement = stage(rounds.record_round)
claim_test = stage(final_tests.claim_test)
score_test = stage(final_tests.record_final_test)
