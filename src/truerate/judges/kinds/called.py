"""What the kinds whose model truerate calls by itself have in common."""

from abc import abstractmethod
from collections.abc import Generator
from dataclasses import replace

from truerate.errors import BadInput, Incomplete
from truerate.judges.call_plan import price_for
from truerate.judges.calling import judge_by_calls
from truerate.judges.kinds.prompted import PromptedVersion
from truerate.judges.questions import PromptQuestioner
from truerate.judges.version import JudgeVersion, Traces, Verdict
from truerate.models import (
    Answer,
    Cache,
    Caller,
    CallOptions,
    Endpoint,
    Fault,
    Request,
    in_background,
)


class CalledVersion(PromptedVersion):
    @abstractmethod
    def endpoint(self, options: CallOptions) -> Endpoint: ...

    def verdicts(
        self, traces: Traces, options: CallOptions, title: str
    ) -> Generator[Verdict, None, None]:
        questioner = PromptQuestioner(self, options)
        return judge_by_calls(questioner, self.endpoint(options), traces, options, title)


def ask(version: JudgeVersion, text: str, options: CallOptions) -> str:
    """One free-form call to a judge's model. Its cost is recorded, and its reply is not kept."""
    if not isinstance(version, CalledVersion):
        raise BadInput("This needs a model that truerate can call, and the judge has none.")
    params = {name: value for name, value in version.params.items() if name not in _FOR_VERDICTS}
    endpoint = replace(version.endpoint(options), schema=None, params=params)
    caller = Caller(endpoint.connect(), version.model, options, price_for(version, options))
    call = in_background(caller.call(Request("", text)))
    try:
        outcome = call.result()
    finally:
        call.cancel()
        in_background(caller.sender.aclose()).result()
    if isinstance(outcome, Fault):
        raise caller.error_for(outcome)
    if outcome is None:
        assert caller.stopped
        raise caller.stopped
    with Cache(options.cache_dir, options.budget_id) as cache:
        cache.keep(Answer(outcome), [])
    if outcome.stop:
        reason = outcome.stop.replace("_", " ")
        raise Incomplete(f"{version.model} gave no whole reply: {reason}.", excerpt=outcome.text)
    return outcome.text


# Parameters that fit a short verdict and would spoil any other reply.
_FOR_VERDICTS = ("max_tokens", "max_completion_tokens", "response_format", "stop", "logit_bias")
