import re
from argparse import ArgumentParser, _SubParsersAction

import pytest

from mcp_bridge.toolsets import load_toolset, toolset_names
from memory_site.api.routes import ROUTES
from memory_site.cli.main import COMMANDS, load_command
from tests.support.installation import REPOSITORY

PAGES = sorted((REPOSITORY / "docs").glob("*.md"))
README = REPOSITORY / "README.md"


def text_of(*pages):
    return "\n".join(page.read_text(encoding="utf-8") for page in pages)


def missing(names, *pages):
    text = text_of(*pages)
    assert names
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]


def flags_of(parser):
    for action in parser._actions:
        yield from (flag for flag in action.option_strings if flag.startswith("--"))
        if isinstance(action, _SubParsersAction):
            for subparser in action.choices.values():
                yield from flags_of(subparser)


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_is_documented():
    assert missing([f"`{name}" for name in COMMANDS], REPOSITORY / "docs/commands.md") == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented(command):
    parser = ArgumentParser()
    load_command(command, parser)
    assert missing(list(flags_of(parser)), *PAGES) == []


def test_every_setting_is_documented():
    names = re.findall(r'"((?:MEMORY|TURSO)_[A-Z_]+)"', text_of(REPOSITORY / "memory_site/config.py"))
    assert missing(names, REPOSITORY / "docs/settings.md") == []


def test_every_toolset_and_default_tool_is_in_the_overview():
    names = [*toolset_names(), *(tool.name for tool in load_toolset("default").tools)]
    assert missing([f"`{name}`" for name in names], REPOSITORY / "docs/tools.md") == []


@pytest.mark.parametrize("toolset", toolset_names())
def test_every_tool_is_documented(toolset):
    assert missing([tool.name for tool in load_toolset(toolset).tools], *PAGES) == []


def test_every_route_is_documented():
    documented = set(re.findall(r"/(?:api|metrics)[\w/*-]*", re.sub(r"<\w+>", "*", text_of(*PAGES))))
    assert {re.sub(r"\{\w+\}", "*", route.url) for route in ROUTES} - documented == set()


def test_the_readme_lists_every_page():
    assert missing([f"docs/{page.name}" for page in PAGES], README) == []


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    for address in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        file, _, anchor = address.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), address
        assert not anchor or anchor in anchors_in(target), address


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    folders = "|".join(package.parent.name for package in REPOSITORY.glob("*/__init__.py"))
    named = re.findall(rf"`((?:{folders}|templates|static)/[\w/.]*)`", text_of(page))

    assert [path for path in named if not (REPOSITORY / path).exists()] == []
