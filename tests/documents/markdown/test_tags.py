import pytest

from documents.markdown.structure import read_structure
from documents.markdown.tags import find_tags


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("Rotate the keys #security/keys", ["security/keys"]),
        ("#a, #b-c. #y1984 (#no) #3d #a", ["a", "b-c", "y1984", "3d"]),
        ("#größe #日本語。 #🌲", ["größe", "日本語", "🌲"]),
        ("## Plan #ops\n- **#db**\n> #quoted\n\n|#cell|x|", ["ops", "db", "quoted", "cell"]),
        ("It costs $5 #cheap or $6", ["cheap"]),
        ("100%% #sure", ["sure"]),
        ("#12 #12-14 #1/2 # x ##x C#x \\#x &#x27; #" + "x" * 300, []),
        ("# Heading\n\n`a #code` `a`#b\n\n```\n#fenced\n```\n\n    #indented", []),
        ("https://h.test/#top https://h.test/?a=#top [a #b](#c) [[a #b]] [[#b]] [[a|#b]]", []),
        ("a %% #x %% b\n\n%%\n\n#y\n\n%%\n\nc <!-- #z --> #seen", ["seen"]),
        ("$a #x b$ and\n\n$$\n#y\n\n#z\n$$", []),
        ('a <span style="color: #f00">b</span>', []),
    ],
)
def test_tags_in_the_text_follow_obsidians_rules(text, tags):
    assert find_tags(read_structure(text)) == tags
