import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.installation import REPOSITORY

CONFIG = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
OUR_PACKAGES = CONFIG["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
STANDARD = {*sys.stdlib_module_names, "compression"}  # That one is only imported on Python 3.14 and later.
EXTRAS = CONFIG["project"]["optional-dependencies"]
REQUIREMENTS = CONFIG["project"]["dependencies"] + [
    requirement for extra in EXTRAS.keys() - {"test", "lint"} for requirement in EXTRAS[extra]
]


def distribution_name(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_source_imports_only_declared_distributions():
    declared = set(map(distribution_name, REQUIREMENTS))
    providers = packages_distributions()
    undeclared = {
        package: str(file.relative_to(REPOSITORY))
        for folder in OUR_PACKAGES
        for file in (REPOSITORY / folder).rglob("*.py")
        for package in imported_packages(file)
        if package not in STANDARD and package not in OUR_PACKAGES
        # A package of an extra that is not installed here goes by its own name.
        if declared.isdisjoint(map(distribution_name, providers.get(package, [package])))
    }
    assert undeclared == {}


def test_every_dependency_has_a_cap_and_a_pinned_version():
    pins = (REPOSITORY / "constraints.txt").read_text(encoding="utf-8").splitlines()
    assert [requirement for requirement in REQUIREMENTS if "<" not in requirement.partition(";")[0]] == []
    assert set(map(distribution_name, REQUIREMENTS)) - set(map(distribution_name, pins)) == set()
