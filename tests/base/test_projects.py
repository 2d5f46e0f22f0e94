import pytest

from base.errors import InvalidArgument
from base.projects import clean_project, project_folder, project_of


@pytest.mark.parametrize(
    ("path", "project"),
    [
        ("/projects/shop/plan", "shop"),
        ("/Projects/Next.JS/a/b.md", "next.js"),
        ("/projects/shop", ""),
        ("/projects/shop.md", ""),
        ("/projects-old/shop/plan", ""),
        ("/archive/projects/shop/plan", ""),
        ("entry:build-001", ""),
    ],
)
def test_a_path_belongs_to_the_project_in_whose_folder_it_lies(path, project):
    assert project_of(path) == project


@pytest.mark.parametrize("name", [" Shop ", "Straße", "Cafe\u0301", "notes.md", "項目" * 50])
def test_a_cleaned_name_is_the_project_of_what_lies_in_its_folder(name):
    assert project_of(f"{project_folder(name.strip())}/plan") == clean_project(name)


@pytest.mark.parametrize("name", ["", " ", "*", "a/b", ".", "..", "a\\b", "a\nb", "x" * 101])
def test_a_name_that_no_folder_can_have_is_refused(name):
    with pytest.raises(InvalidArgument):
        clean_project(name)
