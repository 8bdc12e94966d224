"""The docs' commands, queries and code run, and say what the product does today."""

import re
import runpy
import shutil

import pytest
import typer

from truerate import Project
from truerate.app.api.demo import walk_through
from truerate.app.cli.main import build_app
from truerate.demo.demo_project import create_demo
from truerate.settings import Settings

from support.docs import ROOT, blocks, commands
from support.projects import cli
from support.readme import PYTHON, WAYS_IN

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def pages_with(*kinds):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, *kinds)], ids=lambda page: page.name
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """As `truerate demo` runs, without the wait for a Prefect server."""
    root = create_demo(tmp_path_factory.mktemp("demo"), None, None).root
    return walk_through(Project(root, progress=False), None, print)


def test_the_readme_shows_what_the_demo_prints(demo):
    ((_, shown),) = blocks(ROOT / "README.md", "text")
    assert shown in str(demo)


@pages_with("sh", "sql", "python")
def test_a_pages_examples_run_in_the_demos_project(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo.project, tmp_path / "demo"))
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


@pytest.mark.parametrize("follow", WAYS_IN)
def test_each_of_the_readmes_ways_in_leads_to_a_rate(follow, tmp_path, monkeypatch):
    def truerate(folder, arguments, environment):
        monkeypatch.chdir(folder)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        ran = cli(*arguments)
        assert ran.code == 0, ran.err
        return ran.out

    follow(tmp_path, truerate)
    if (tmp_path / "results.csv").exists():
        names = {}
        exec(PYTHON, names)
        assert names["found"].estimate.rate == pytest.approx(0.1)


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
    def is_there(target, heading):
        path = page.parent / target if target else page
        return path.exists() and (not heading or heading in anchors(path))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not is_there(*link)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
