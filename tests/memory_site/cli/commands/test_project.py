"""`memory project`, with real git repositories."""

import json
import shutil
import subprocess
import sys
import tempfile

import pytest

from base.checkouts import identify
from projects.models import Identity
from tests.support.installation import REPOSITORY

SHOP = "git@github.com:acme/shop.git"


@pytest.fixture
def name_of(here, memory, repositories):
    return lambda folder: memory("project", "name", folder).out.removesuffix("\n")


def test_the_first_of_variable_setting_remote_and_path_decides(repositories, name_of, monkeypatch):
    assert name_of(repositories.plain("Plain Notes")) == "plain notes"
    assert name_of(repositories.create("Unborn", commit=False)) == "unborn"
    checkout = repositories.create("checkout", SHOP)
    assert name_of(checkout) == "shop"
    repositories.git(checkout, "config", "memory.project", "Chosen")
    assert name_of(checkout) == name_of(repositories.worktree(checkout, "tree")) == "chosen"
    monkeypatch.setenv("MEMORY_PROJECT", "Forced")
    assert name_of(checkout) == name_of(repositories.home) == "forced"


def test_origin_decides_else_the_only_remote_else_the_path(repositories, name_of):
    def with_remotes(folder, *names):
        checkout = repositories.create(folder)
        for name in names:
            repositories.git(checkout, "remote", "add", name, f"https://example.com/{name}-repo")
        return name_of(checkout)

    assert with_remotes("a", "fork", "origin", "upstream") == "origin-repo"
    assert with_remotes("b", "upstream") == "upstream-repo"
    assert with_remotes("c", "fork", "upstream") == "c"


def test_home_the_temporary_folder_and_the_root_are_no_project(repositories, name_of, memory, monkeypatch):
    repositories.create("home", "git@github.com:me/dotfiles.git")
    for folder in (repositories.home, tempfile.gettempdir(), "/"):
        printed = memory("project", "name", folder, status=1)
        assert (printed.out, printed.err) == ("", "")
    assert name_of(repositories.plain("home/letters")) == "letters"
    monkeypatch.setenv("MEMORY_PROJECT", "*")
    assert memory("project", "name", repositories.create("shop"), status=1).out == ""
    assert "no folder" in memory("project", "name", repositories.folder / "typo", status=1).err


@pytest.mark.parametrize("remote", [SHOP, None])
def test_subfolders_worktrees_and_links_are_one_project(repositories, name_of, remote):
    checkout = repositories.create("shop", remote)
    worktree = repositories.worktree(checkout, "fix-login")
    (link := repositories.folder / "link").symlink_to(checkout)
    below = [repositories.plain("fix-login/src"), repositories.plain("shop/src/deep"), checkout / ".git/refs"]
    assert {name_of(folder) for folder in (worktree, *below, link, checkout)} == {"shop"}


def test_all_clones_of_a_remote_are_one_project_and_no_login_is_kept(repositories, name_of):
    source = repositories.create("source")
    repositories.git(source, "config", "--global", "url.git@github.com:.insteadOf", "gh:")
    remotes = [SHOP, "https://me:hunter2@GitHub.com/acme/shop/", "ssh://git@github.com:22/acme/shop"]
    remotes += ["gh:acme/shop"]
    clones = [repositories.clone(source, f"clone-{n}", remote=remote) for n, remote in enumerate(remotes)]
    assert {name_of(clone) for clone in clones} == {"shop"}
    assert "hunter2" not in f"{identify(clones[1])} {list(Identity.objects.values())}"


def test_clones_and_worktrees_of_a_bare_repository_are_one_project(repositories, name_of):
    bare = repositories.clone(repositories.create("source"), "srv/Shop.git", "--bare")
    clones = [repositories.clone(bare, "one"), repositories.clone(bare, "two", remote="../srv/Shop.git/")]
    assert {name_of(clone) for clone in clones} == {"shop"}

    for folder, name in (("blog.git", "blog"), ("wiki/.bare", "wiki")):
        own = repositories.clone(bare, folder, "--bare")
        repositories.git(own, "remote", "remove", "origin")
        trees = [repositories.worktree(own, f"{name}-{number}") for number in (1, 2)]
        assert {name_of(tree) for tree in trees} == {name}
    assert name_of(repositories.folder / "blog.git") == "blog"


def test_a_submodule_is_a_project_of_its_own(repositories, name_of):
    library, shop = repositories.create("library"), repositories.create("shop", SHOP)
    repositories.git(shop, "submodule", "add", library, "vendor/lib")
    assert (name_of(shop / "vendor/lib"), name_of(shop / "vendor")) == ("library", "shop")


def test_a_name_that_is_taken_gets_its_owner_and_then_a_number(repositories, name_of):
    remotes = [SHOP, "git@github.com:Rival/shop", "git@gitlab.com:group/rival/shop"]
    checkouts = [repositories.create(f"r{number}", remote) for number, remote in enumerate(remotes)]
    checkouts.append(repositories.plain("drafts/shop"))
    names = ["shop", "rival-shop", "rival-shop-2", "drafts-shop"]
    assert [name_of(checkout) for checkout in checkouts * 2] == names * 2


def test_a_repository_that_gains_a_remote_keeps_its_project_and_a_successor_does_not(repositories, name_of):
    checkout, other = repositories.create("app"), repositories.create("other")
    assert name_of(checkout) == "app"
    repositories.git(checkout, "remote", "add", "origin", SHOP)
    assert name_of(checkout) == name_of(repositories.clone(checkout, "teammate", remote=SHOP)) == "app"
    shutil.rmtree(checkout)
    assert name_of(repositories.clone(other, "app", remote="git@github.com:acme/blog")) == "blog"


def test_a_clone_does_not_inherit_from_a_repository_that_never_had_a_remote(repositories, name_of):
    checkout = repositories.create("app")
    assert name_of(checkout) == "app"
    shutil.rmtree(checkout)
    assert name_of(repositories.clone(repositories.create("other"), "app", remote=SHOP)) == "shop"


@pytest.mark.parametrize(
    "hindrance", [{"PATH": ""}, {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}], ids=["missing", "unsafe"]
)
def test_without_gits_help_a_checkout_keeps_one_project(repositories, name_of, monkeypatch, hindrance):
    known = repositories.create("known", "git@github.com:acme/blog")
    assert name_of(known) == "blog"
    unknown = repositories.clone(known, "unknown", remote=SHOP)
    folders = [repositories.worktree(known, "a"), repositories.worktree(unknown, "b"), unknown]
    with monkeypatch.context() as hindered:
        for name, value in hindrance.items():
            hindered.setenv(name, value)
        assert [name_of(folder) for folder in folders] == ["blog", "unknown", "unknown"]
    assert name_of(unknown) == "unknown"


def test_a_git_hooks_own_repository_is_not_taken_for_the_folders(repositories, name_of, monkeypatch):
    shop, blog = repositories.create("a", SHOP), repositories.create("b", "git@github.com:acme/blog")
    monkeypatch.setenv("GIT_DIR", str(blog / ".git"))
    assert name_of(shop) == "shop"


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("https://example.com/me/Caf%C3%A9-日本.git", "café-日本"),
        ("https://example.com/me/a%5Cb%01*c", "a-b-c"),
        ("https://example.com/me/a%00b", "a-b"),
        ("https://example.com/me/*", "unnamed"),
        ("https://example.com/me/..", "unnamed"),
        ("https://example.com/me/" + "long" * 2000, "odd"),
        ("https://example.com/", "odd"),
        ("ext::ssh -i key host", "odd"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_an_odd_remote_gives_a_name_that_can_be_written_to(repositories, name_of, memory, remote, name):
    assert name_of(repositories.create("odd", remote)) == name
    memory("write", f"/projects/{name}/note", stdin=b"Text")
    [listed] = json.loads(memory("project", "list", "--json").out)["projects"]
    assert (listed["name"], listed["documents"]) == (name, 1)


def test_a_merge_is_followed_by_clones_and_settings_until_it_is_undone(actor, memory, repositories):
    cloned = repositories.create("cloned", "git@github.com:acme/kiosk.git")
    repositories.git(chosen := repositories.create("chosen"), "config", "memory.project", "kiosk")

    def names():
        return {memory("project", "name", folder).out for folder in (cloned, chosen)}

    assert names() == {"kiosk\n"}
    memory("write", "/projects/kiosk/db", stdin=b"PostgreSQL 17")
    moved, advice = memory("project", "merge", "kiosk", "Stall").out.splitlines()
    assert moved == "Moved to stall: 1 document, 0 entries, 1 identity."
    assert names() == {"stall\n"}
    [line] = [line for line in memory("project", "list").out.splitlines() if line.startswith("stall")]
    assert line.endswith("1 document, 0 entries, 0 sessions")

    memory(*advice.partition("memory ")[2].split())
    assert names() == {"kiosk\n"}
    assert memory("read", "/projects/kiosk/db").out == "PostgreSQL 17"


def test_search_and_context_take_the_working_folders_project(actor, memory, repositories, monkeypatch):
    for project in ("ferry", "barge"):
        memory("write", f"/projects/{project}/hull", "--tags=pinned", stdin=f"A {project} hull".encode())
    for command in ("search", "context"):
        monkeypatch.chdir(repositories.plain("ferry"))
        printed = memory(command, "hull", "--project", "auto").out
        assert ("A ferry hull" in printed, "barge" in printed) == (True, False)
        monkeypatch.chdir(repositories.home)
        assert "A barge hull" in memory(command, "hull", "--project", "auto").out


def test_identifying_a_folder_loads_neither_django_nor_pydantic():
    code = "import sys, memory_site.cli.folder_project; print({'django', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY, text=True) == "set()\n"
