"""What kinds of trace a final test held, in a form that truerate.lock can keep."""

from truerate.project import Project
from truerate.store.tables.measurements import FinalTest
from truerate.values import Frozen


class Mix(Frozen):
    traces: int


def mix_of_test(project: Project, test: FinalTest) -> Mix | None:
    return Mix(traces=test.failures + test.good)
