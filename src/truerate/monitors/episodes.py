"""Alerts as episodes: each starts once, is sent once, and ends when its reason has passed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import orjson

from truerate.monitors.history import Alert
from truerate.monitors.tables import (
    ALERT_TURNS,
    DELIVERIES,
    AlertKind,
    AlertTurn,
    Delivery,
)
from truerate.project_folder import ProjectFolder
from truerate.steps import Line, prefixed
from truerate.values import digest, now
from truerate.watching import watcher

# An alert that could not be sent for this long is no longer news.
SEND_WITHIN = timedelta(days=7)


@dataclass(frozen=True)
class Subject:
    """What an episode is about. One subject has at most one open episode."""

    project: ProjectFolder
    kind: AlertKind
    monitor: str | None
    judge: str | None
    fingerprint: str | None = None

    def last_turn(self) -> AlertTurn | None:
        """The latest start or end for this judge version. It ends an earlier version's episode."""
        query = """SELECT * FROM {stored.alert_turns} WHERE kind = $kind
                   AND monitor IS NOT DISTINCT FROM $monitor AND judge IS NOT DISTINCT FROM $judge
                   ORDER BY raised_at DESC LIMIT 1"""
        found = self.project.store.rows(
            AlertTurn, query, kind=self.kind.value, monitor=self.monitor, judge=self.judge
        )
        if not found or found[0].fingerprint == self.fingerprint:
            return next(iter(found), None)
        if found[0].starts:
            self.end("Another version of the judge took over.", datetime.min)
        return None

    def is_open(self) -> bool:
        return (last := self.last_turn()) is not None and last.starts

    def start(self, message: Line, as_of: datetime, began_at: datetime | None = None) -> None:
        self._record(message, as_of, starts=True, began_at=began_at)
        if self.kind not in (AlertKind.STOPPED, AlertKind.LABELS_DUE):
            watcher().note(prefixed("Alert: ", message))

    def end(self, reason: str, as_of: datetime) -> None:
        self._record(reason, as_of, starts=False)

    def end_if_open(self, reason: str, as_of: datetime) -> None:
        if self.is_open():
            self.end(reason, as_of)

    def _record(
        self, message: Line, as_of: datetime, *, starts: bool, began_at: datetime | None = None
    ) -> None:
        about = {name: value for name, value in vars(self).items() if name != "project"}
        moment = now()
        turn = AlertTurn(
            alert_id=digest(about, moment),
            starts=starts,
            message=str(message),
            advice=None if isinstance(message, str) else orjson.dumps(message).decode(),
            as_of=as_of,
            raised_at=moment,
            began_at=began_at,
            **about,
        )
        self.project.store.append(ALERT_TURNS, [turn])


def send_alerts(project: ProjectFolder, channel: str, send: Callable[[Alert], None]) -> None:
    """Send each alert that this channel has not had. One that fails waits for the next run."""
    query = """SELECT * FROM {_episodes} WHERE raised_at > $since AND alert_id NOT IN (
                   SELECT alert_id FROM {stored.deliveries} WHERE channel = $channel
               ) ORDER BY raised_at"""
    store = project.store
    with store.lock("alerts"):
        for alert in store.rows(Alert, query, since=now() - SEND_WITHIN, channel=str(channel)):
            send(alert)
            sent = Delivery(alert_id=alert.alert_id, channel=channel, sent_at=now())
            store.append(DELIVERIES, [sent])
