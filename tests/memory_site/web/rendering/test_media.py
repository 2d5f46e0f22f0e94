"""Pictures and other files in a note."""

import pytest

from tests.support.rendering import links, rendered, shape

PICTURE = '<img alt="{}"{} loading="lazy" src="/s/default/files/shop/img/a%20b.png"{}>'


@pytest.fixture(autouse=True)
def files(owner):
    for name in ("a b.png", "talk.mp3", "demo.mp4", "terms.pdf", "Books.base"):
        owner.call("save_attachment", path=f"/shop/img/{name}", content=name.encode())


@pytest.mark.parametrize(
    ("content", "alt", "before", "after"),
    [
        ("![[a b.png]]", "a b.png", "", ""),
        ("![[A B.png|200]]", "A B.png", "", ' width="200"'),
        ("![[a b.png|Sales|200x100|center]]", "Sales", ' class="center" height="100"', ' width="200"'),
        ("| a |\n|---|\n| ![[a b.png\\|200]] |", "a b.png", "", ' width="200"'),
        ("![Sales|50%](img/a%20b.png)", "Sales", "", ' width="50%"'),
        ("![Sales](img/a b.png =200x)", "Sales", "", ' width="200"'),
        ("[![Sales](<../shop/img/a b.png>)](https://example.com)", "Sales", "", ""),
        ("[![[a b.png|Sales]]](https://example.com)", "Sales", "", ""),
        ('<img src="img/a b.png" alt="Sales" width="200px" onerror="a()">', "Sales", "", ' width="200"'),
    ],
)
def test_a_picture_is_shown_however_it_is_written(owner, content, alt, before, after):
    assert PICTURE.format(alt, before, after) in rendered(owner, content, path="/shop/index").html


def test_recordings_get_a_player_and_other_files_a_link(owner):
    assert shape(owner, '![[talk.mp3]]<video><source src="demo.mp4"></video>') == (
        "<p><audio></audio><video></video></p>"
    )
    assert links(rendered(owner, "![[terms.pdf#page=3]] ![[Books.base#Read]] [[a b.png|it]]").html) == [
        ("/s/default/files/shop/img/terms.pdf#page=3", "terms.pdf › page=3"),
        ("/s/default/files/shop/img/Books.base", "Books.base › Read"),
        ("/s/default/files/shop/img/a%20b.png", "it"),
    ]


def test_a_missing_file_says_so_and_so_does_one_of_another_space(owner, outsider):
    assert shape(owner, "![Sales](x/b.png) ![[c.pdf]]") == (
        "<p><span>Missing picture: b.png (Sales)</span> <span>Missing file: c.pdf</span></p>"
    )
    assert shape(outsider, "![[a b.png]]") == "<p><span>Missing picture: a b.png</span></p>"


def test_the_size_of_a_missing_picture_is_not_taken_for_a_note(owner):
    owner.write("/200", "A note")
    assert links(rendered(owner, "![[b.png|200]] [[b.png|200]]").html) == []


def test_nothing_is_fetched_from_another_site_until_pictures_are_asked_for(owner):
    owner.write("/inner", "![](//example.com/a.png)")
    content = (
        '![[inner]] <picture><source srcset="https://example.com/b.png"><img src="https://example.com/c.png">'
        '</picture> <video poster="https://example.com/d.png" src="https://example.com/e"></video>'
        '<iframe src="https://example.com/f"></iframe> ![](https://youtu.be/g)'
    )
    withheld, shown = rendered(owner, content), rendered(owner, content, images=True)
    assert (withheld.withheld_images, withheld.html.count("src"), shown.html.count("src")) == (2, 0, 2)
    assert [text for _, text in links(shown.html)] == [
        "inner",
        "https://example.com/e",
        "https://example.com/f",
        "https://youtu.be/g",
    ]
