"""The docs' commands, queries and code run, and say what the product does today."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
import typer

from truerate import Project
from truerate.app.api.demo import walk_through
from truerate.app.cli.main import build_app
from truerate.demo.demo_project import (
    create_demo,
)
from truerate.settings import Settings

from support.docs import ROOT, blocks, commands
from support.projects import MODEL, cli, ids, record, truth, write_jsonl

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def pages_with(*kinds):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, *kinds)], ids=lambda page: page.name
    )


@pytest.fixture(scope="module")
def demo_project(tmp_path_factory):
    """As `truerate demo` leaves it, without the wait for a Prefect server."""
    root = create_demo(tmp_path_factory.mktemp("demo"), None, None).root
    walk_through(Project(root, progress=False), None, print)
    return root


@pages_with("sh", "sql", "python")
def test_a_pages_examples_run_in_the_demos_project(page, demo_project, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo_project, tmp_path / "demo"))
    assert cli("status").code == 0
    for kind, text in blocks(page, "sh", "sql", "python"):
        if kind == "python":
            exec(text, {})
            continue
        runs = commands(text) if kind == "sh" else [["sql", "--", text]]
        assert runs, text
        for arguments in runs:
            ran = cli(*arguments)
            assert ran.code == 0, (arguments, ran.err)


@pages_with("console")
def test_commands_that_need_a_users_own_files_are_well_formed(page):
    group = typer.main.get_command(build_app())
    for _, text in blocks(page, "console"):
        prompted = re.findall(r"^\$ .*", text.replace("\\\n", " "), re.MULTILINE)
        for name, *arguments in commands("\n".join(prompted)):
            own = arguments[: next((i for i, a in enumerate(arguments) if a in "<>|"), None)]
            assert group.commands[name].make_context(name, own).args == []


def test_the_readmes_commands_lead_from_a_file_to_a_rate(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_BASE", bench.server.url)
    rows = [record(one, human=truth(one)) for one in ids("a", 20, 20)]
    lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
    Path("labelled.csv").write_text("\n".join(lines))
    write_jsonl(Path("production.jsonl"), map(record, ids("live", 5, 45)))
    text = blocks(ROOT / "README.md", "console")[1][1]
    for arguments in commands(re.sub(r"anthropic/\S+", MODEL, text)):
        ran = cli(*arguments, *["--yes"] * (arguments == ["final"]))
        assert ran.code == 0, ran.err
    assert "best guess 10.0%" in ran.out


def test_the_command_reference_is_current():
    written = runpy.run_path(ROOT / "docs" / "write_cli_page.py")["page"]()
    assert written == (ROOT / "docs" / "cli.md").read_text(), "run: make docs"


def test_every_setting_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    tables = Settings.model_json_schema()["$defs"].values()
    keys = {key for table in tables for key in table.get("properties", ())}
    assert [key for key in keys if not re.search(rf"`{key}`|^{key} = ", text, re.MULTILINE)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
