"""Search must rank the notes in `team_notes/` about as well as it does today."""

from pathlib import Path

from benchmarks.retrieval import measure

NOTES = Path(__file__).parent / "team_notes"


def assert_at_least(floors, figures):
    assert figures["queries"] == 65
    assert all(figures[name] >= floor for name, floor in floors.items()), f"{figures} is under {floors}."


def test_search_by_words_alone_ranks_as_well_as_before(db):
    assert_at_least({"recall@5": 0.69, "MRR": 0.68, "nDCG@10": 0.705}, measure(NOTES, mode="keyword"))


def test_search_by_words_and_meaning_ranks_as_well_as_before(db, real_model):
    assert_at_least({"recall@5": 0.89, "MRR": 0.795, "nDCG@10": 0.83}, measure(NOTES))
