"""A plain record of every label that was given, and what they add up to."""

from collections import Counter, defaultdict
from dataclasses import dataclass


@dataclass
class Vote:
    reviewer: str
    label: str
    blind: bool = True
    resolves: bool = False
    picked_by_verdict: bool = False
    import_id: int | None = None
    withdrawn: bool = False


def _majority(votes):
    last_words = {}
    for vote in votes:
        if vote.resolves:
            last_words.clear()
        last_words[vote.reviewer] = vote.label
    said = Counter(last_words.values())
    return None if said["fail"] == said["pass"] else max(said, key=said.get)


class Ledger:
    """Of one failure mode."""

    def __init__(self):
        self.given = defaultdict(list)

    def add(self, trace_id, vote):
        self.given[trace_id].append(vote)

    def votes(self, trace_id):
        return [vote for vote in self.given.get(trace_id, ()) if not vote.withdrawn]

    @property
    def labelled(self):
        return [one for one in self.given if self.votes(one)]

    def label(self, trace_id):
        return _majority(self.votes(trace_id))

    def blind_label(self, trace_id):
        return _majority(vote for vote in self.votes(trace_id) if vote.blind)

    def has_blind_vote(self, trace_id):
        return any(vote.blind for vote in self.votes(trace_id))

    def is_blind_tie(self, trace_id):
        tied = self.blind_label(trace_id) is None
        return tied and (self.has_blind_vote(trace_id) or self.label(trace_id) is None)

    def is_apart(self, trace_id):
        return not self.has_blind_vote(trace_id) or self.votes(trace_id)[0].picked_by_verdict

    def rows(self):
        """As the `current_labels` view should have them."""
        return {
            one: (self.label(one), self.blind_label(one), self.is_apart(one))
            for one in self.labelled
        }
