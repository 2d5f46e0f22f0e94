"""Picks the steps that the disk allows. A plan knows only the listed files, and not what else is there."""

from dataclasses import dataclass
from functools import cached_property

from memory_site.cli.sync.listing import Listing
from operations.sync.vault.steps import ON_DISK, Step
from operations.transfer.exports.file_names import same_name


@dataclass
class PossibleSteps:
    """Its reasons go to the listing's report, so only those that still hold in the last round are shown."""

    listing: Listing
    foreseeing: bool  # A dry run has one round, and also shows the steps that would wait for the next.

    def allows(self, step: Step) -> bool:
        if step.action == "delete":
            if step.file in self.listing.blank:
                self.listing.report.warn(step.file, f"It is blank, so {step.path} keeps its text in Memory.")
            return self.listing.is_deleted(step.file)
        if step.action == "fetch" and not step.digest:
            return self._is_free(step.file, step)
        if step.action in (*ON_DISK, "send"):
            return step.file in self.listing.files and (not step.to or self._is_free(step.to, step))
        return True

    def _is_free(self, name: str, step: Step) -> bool:
        listing, holder = self.listing, self._holders.get(same_name(name))
        if listing.is_left_out(name):
            listing.report.skip("in Memory, under a name that is ignored or linked here")
            return False
        if holder and (holder != step.file or name in listing.files):
            # The holder gives the name up in this round. Memory must hear of that before it is used again.
            is_free = self.foreseeing
        else:
            is_free = bool(holder) or listing.is_deleted(name) or (name in listing.blank and not step.to)
        if not is_free:
            listing.report.refuse(name, f"Something else has this name, so {step.path} is not synced.")
        return is_free

    @cached_property
    def _holders(self) -> dict[str, str]:
        return {same_name(name): name for name in self.listing.files}
