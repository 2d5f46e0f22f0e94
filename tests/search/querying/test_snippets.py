from search.querying.snippets import SNIPPET_CHARACTERS, highlights

FILLER = "Nothing of note stands in this sentence. "


def test_a_snippet_shows_the_matching_lines_and_their_heading(owner):
    answer = "Backups run nightly.\nThey are kept for a month."
    owner.write("/ops", f"# Ops\n\n{FILLER * 30}\n\n## Storage\n\n{FILLER * 8}{answer} {FILLER * 3}")
    [result] = owner.call("search", query="when do backups run")["results"]
    assert (result["title"], result["heading"]) == ("Ops", "Storage")
    assert result["snippet"].startswith("…Backups run nightly. They are kept for a month.")
    assert len(result["snippet"]) <= SNIPPET_CHARACTERS + 2


def test_a_snippet_shows_what_a_typo_meant_and_words_without_spaces(owner):
    owner.write("/a", f"{FILLER * 10}We pool with PgBouncer.")
    owner.write("/b", f"{'这里没有什么' * 70}缓存失效")
    for query, shown in {"pgbouncr": "PgBouncer", "缓存": "缓存失效"}.items():
        assert shown in owner.call("search", query=query)["results"][0]["snippet"]


def test_a_snippet_is_the_text_as_it_was_written(owner):
    owner.write("/a", "<b>Cache</b> & <script>")
    assert owner.call("search", query="cache")["results"][0]["snippet"] == "<b>Cache</b> & <script>"


def test_highlights_mark_each_form_of_a_word():
    marked = highlights("The Café backs up its backups; 缓存失效", "the cafe backup 缓存")
    assert [piece for piece, matches in marked if matches] == ["Café", "backups", "缓存"]
