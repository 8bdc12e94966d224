"""Who was invited to label. Only a hash of each link is kept."""

import hashlib
import secrets
import unicodedata
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.labels.tables import UNNAMED_REVIEWER
from truerate.project_folder import ProjectFolder
from truerate.values import Frozen, now

LONGEST_NAME = 80
USUAL_OVERLAP = 0.1


class Invitation(Frozen):
    reviewer: str
    cookie_hash: str
    invited_at: datetime


class Team(Frozen):
    invitations: tuple[Invitation, ...] = ()
    # Where the studio was last reached, so that a link made elsewhere points to it.
    url: str | None = None
    # The name that the owner last chose in the pages.
    owner: str | None = None

    def named(self, name: str) -> Invitation | None:
        same = (one for one in self.invitations if _plain(one.reviewer) == _plain(name))
        return next(same, None)

    def holder_of(self, cookie: str) -> str | None:
        given = _hashed(cookie)
        held = (one for one in self.invitations if secrets.compare_digest(one.cookie_hash, given))
        return next((one.reviewer for one in held), None)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def cookie_for(token: str) -> str:
    """A link gives its cookie, and a cookie the hash that is stored. Neither step can be undone."""
    return _hashed(f"cookie {token}")


def reviewer_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not _plain(name) or name == UNNAMED_REVIEWER:
        raise BadInput("Labels are kept with a reviewer's name, so give one.")
    if len(name) > LONGEST_NAME or any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
        raise BadInput(f"A reviewer's name is up to {LONGEST_NAME} printable characters.")
    return name


def known_spelling(project: ProjectFolder) -> Callable[[str], str]:
    """Gives a name as the project already spells it.

    As two reviewers, Ana and ana would have two votes, and be measured against each other.
    """
    query = "SELECT reviewer FROM {stored.labels} GROUP BY reviewer ORDER BY min(label_id)"
    known: list[str] = [name for (name,) in project.store.tuples(query)]
    known += [one.reviewer for one in load_team(project).invitations]
    exact, first = set(known), {_plain(name): name for name in reversed(known)}

    @cache
    def spelt(name: str) -> str:
        return name if name in exact else first.get(_plain(name), name)

    return spelt


def load_team(project: ProjectFolder) -> Team:
    path = _path(project)
    try:
        return Team.model_validate_json(read_text(path)) if path.exists() else Team()
    except ValidationError:
        raise BadInput(f"{path} is damaged. Delete it, and invite the reviewers again.") from None


def overlap_of(project: ProjectFolder) -> float:
    """The share of traces that a second reviewer reads too."""
    if (share := project.settings.project.overlap) is not None:
        return share
    return USUAL_OVERLAP if load_team(project).invitations else 0


def change_team(project: ProjectFolder, changes: Callable[[Team], dict[str, object]]) -> Team:
    """Gives the team as it was."""
    with project.store.lock("team"):
        team = load_team(project)
        write_text(_path(project), team.model_copy(update=changes(team)).model_dump_json())
    return team


def invite(project: ProjectFolder, name: str) -> tuple[str, str]:
    """The name as it is kept, and the token of a link that replaces any earlier one."""
    with project.store.lock("team"):
        name, token = reviewer_name(name), new_token()
        old = load_team(project).named(name)
        name = old.reviewer if old else known_spelling(project)(name)
        new = Invitation(reviewer=name, cookie_hash=_hashed(cookie_for(token)), invited_at=now())
        change_team(project, lambda team: {"invitations": (*_without(team, old), new)})
    return name, token


def revoke(project: ProjectFolder, name: str) -> str:
    with project.store.lock("team"):
        team = load_team(project)
        if not (old := team.named(reviewer_name(name))):
            others = ", ".join(one.reviewer for one in team.invitations) or "nobody"
            raise BadInput(f"No reviewer named {name!r} has a link. Invited: {others}.")
        change_team(project, lambda team: {"invitations": _without(team, old)})
    return old.reviewer


def _without(team: Team, invitation: Invitation | None) -> tuple[Invitation, ...]:
    return tuple(one for one in team.invitations if one != invitation)


def _plain(name: str) -> str:
    """Without case, spacing, or the invisible marks that come along when a name is pasted."""
    visible = "".join(one for one in name if unicodedata.category(one) != "Cf")
    return " ".join(unicodedata.normalize("NFC", visible).casefold().split())


def _hashed(secret: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _path(project: ProjectFolder) -> Path:
    return project.data_dir / "truerate.team"
