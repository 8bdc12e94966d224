"""The people who label through a link: inviting them, and what their links open."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from truerate import labels
from truerate.app.api.base import ProjectBase
from truerate.app.api.labels import Labelling
from truerate.app.api.result import Result
from truerate.errors import BadInput
from truerate.labels import Queue, change_team, leases_of, load_team, overlap_of
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project
from truerate.settings import edit_settings
from truerate.steps import Line, indented
from truerate.values import Frozen
from truerate.wording import counted

USUAL_HOST, USUAL_PORT = "127.0.0.1", 8720


class Invited(Result):
    link: str


class Revoked(Result):
    revoked: str


class Reviewer(Frozen):
    name: str
    invited_at: datetime
    # How many traces they have labelled, and when the last.
    traces: int
    labelled_at: datetime | None


class Team(Result):
    reviewers: tuple[Reviewer, ...]
    # The share of traces that a second reviewer reads.
    overlap: float


class TeamMethods(ProjectBase):
    def invite(self, name: str, *, url: str | None = None) -> Invited:
        """A personal link that opens labelling and nothing else. It replaces any earlier one.

        `url` is where reviewers reach the studio. Without it, where the studio last ran.
        """
        project = self._open()
        url = studio_url(url) if url else load_team(project).url
        had_one = load_team(project).named(labels.reviewer_name(name))
        name, token = labels.invite(project, name)
        link = f"{url or f'http://{USUAL_HOST}:{USUAL_PORT}'}/label?token={token}"
        lines = [link, f"Send it to {name} alone. It cannot be shown again."]
        if had_one:
            lines.append("Their earlier link no longer works.")
        elif done := next(one.traces for one in self.team().reviewers if one.name == name):
            lines.append(
                f"{name} has already labelled {counted(done, 'trace')}. If this link is for "
                "someone else, revoke it and invite them under another name."
            )
        return Invited(link=link).described(lines)

    def revoke(self, name: str) -> Revoked:
        """End a reviewer's link at once, also in a studio that is running. Their labels stay."""
        project = self._open()
        name = labels.revoke(project, name)
        with leases_of(project) as leases:
            leases.release(name)
        said = f"The link of {name} no longer works. Their labels stay."
        return Revoked(revoked=name).described([said])

    def team(self) -> Team:
        """Who has a link, and how much each has labelled."""
        project = self._open()
        query = """SELECT reviewer, count(DISTINCT trace_id), max(labelled_at) FROM {labels}
                   WHERE NOT withdrawn GROUP BY reviewer"""
        done = {name: rest for name, *rest in project.store.tuples(query)}
        reviewers = []
        for one in sorted(load_team(project).invitations, key=lambda one: one.reviewer.casefold()):
            traces, last = done.get(one.reviewer, (0, None))
            reviewers.append(
                Reviewer(
                    name=one.reviewer, invited_at=one.invited_at, traces=traces, labelled_at=last
                )
            )
        lines: list[Line] = [f"{counted(len(reviewers), 'reviewer')} with a link"]
        lines += indented(f"{one.name}: {counted(one.traces, 'trace')}" for one in reviewers)
        return Team(reviewers=tuple(reviewers), overlap=overlap_of(project)).described(lines)


class Roster:
    """What a studio needs of a project's team. Every call reads the files as they are now."""

    new_token = staticmethod(labels.new_token)
    cookie_for = staticmethod(labels.cookie_for)
    checked_name = staticmethod(labels.reviewer_name)

    def __init__(self, root: Path) -> None:
        self._project: ProjectFolder = open_project(root)

    def holder_of(self, cookie: str) -> str | None:
        return load_team(self._project).holder_of(cookie)

    def queue_of(self, reviewer: str, mode: str | None, queue: Queue) -> Labelling:
        project = self._project.reloaded()
        mode = mode and project.mode_name(mode)
        return Labelling(project, mode, queue, reviewer, invited=True)

    def serve_at(self, url: str) -> str | None:
        """Gives the address in the links that were sent, if that is another one."""
        before = change_team(self._project, lambda _: {"url": url})
        return before.url if before.invitations and before.url != url else None

    @property
    def owner(self) -> str | None:
        return load_team(self._project).owner

    def rename_owner(self, typed: str) -> str:
        name = labels.known_spelling(self._project)(labels.reviewer_name(typed))
        if load_team(self._project).named(name):
            raise BadInput(f"{name} labels through a link of their own. Choose another name.")
        change_team(self._project, lambda _: {"owner": name})
        return name

    def set_overlap(self, share: float) -> None:
        if not 0 <= share <= 1:
            raise BadInput("The share of traces that are read twice is from 0% to 100%.")
        edit_settings(self._project.settings_path, {("project",): {"overlap": share}})

    def agreement(self) -> Iterator[tuple[str, list[str]]]:
        """Each failure mode on which two people have labelled the same traces, and how alike."""
        from truerate.validation import all_reviewers, describe_all_reviewers

        project = self._project.reloaded()
        for mode in project.settings.modes:
            if found := all_reviewers(project, mode):
                yield mode, list(describe_all_reviewers(found))


def studio_url(given: str) -> str:
    """As a browser spells it in an Origin header.

    >>> studio_url("HTTPS://Labels.example.com:443/")
    'https://labels.example.com'
    """
    wrong = BadInput(
        f"--url takes an address with no path, such as https://labels.example.com, not {given!r}."
    )
    try:
        parts = urlsplit(given.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise wrong from None
    usual_port = {"http": 80, "https": 443}.get(parts.scheme)
    more = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if more or not (usual_port and host) or " " in host:
        raise wrong
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual_port) else f":{port}")
