"""Stops a sync of a folder that is unmounted or half written, before it deletes anything."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from base.checkouts import git, git_folder_of
from base.errors import Conflict
from operations.sync.vault.steps import Step

FEWEST_GUARDED = 10

# What git keeps in its folder while the files are between two states.
_GIT_IS_BUSY = (
    *("index.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"),
    *("rebase-merge", "rebase-apply", "BISECT_LOG"),
)


def require_at_rest(root: Path) -> None:
    if not root.is_dir():
        raise Conflict(f"{root} is not there, or is not a folder. Nothing was deleted.")
    if git_folder := git_folder_of(root):
        for sign in (git_folder / name for name in _GIT_IS_BUSY):
            if sign.exists():
                raise Conflict(f"Git is changing {root}, as {sign} shows. Let it finish first.")
        if git(root, "ls-files", "--unmerged"):  # As after `git stash pop`, which leaves none of those signs.
            raise Conflict(f"Git has left conflicts in {root}. Settle those that `git status` lists first.")


def require_few_deletions(
    root: Path, steps: Sequence[Step], known: Mapping[str, int], *, is_empty: bool
) -> None:
    """Refuse steps that would empty most of a folder, in Memory or on the disk."""
    counts = Counter((step.action, step.kind) for step in steps if step.action in ("delete", "trash"))
    for (action, kind), count in counts.items():
        is_most = known[kind] >= FEWEST_GUARDED and count * 2 > known[kind]
        if action == "delete" and (is_most or (is_empty and sum(known.values()) > 1)):
            raise Conflict(
                f"{root} lacks {count:,} of its {known[kind]:,} {kind}s, so it may be unmounted. Nothing "
                "was deleted. Add --force to delete them in Memory too, or --reset to get them back."
            )
        if is_most:
            raise Conflict(
                f"{count:,} of the {known[kind]:,} {kind}s in {root} were deleted in Memory, or moved out of "
                "its folder. Nothing was deleted. Undo that in Memory, or add --force to trash the files too."
            )
