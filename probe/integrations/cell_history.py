"""Which part of a notebook's log each cell made, so that running a cell again can replace it."""

from collections import defaultdict

from probe.capture.log import Activity, Log, Scoring, Step


def _needs(activity: Activity) -> list[str]:
    """The ids of the steps without which this activity cannot be judged."""
    needed = list(activity.table.made_by) if activity.table else []
    if isinstance(activity, Scoring):
        needed.append(activity.fitted)
    if isinstance(activity, Step) and activity.continues:
        needed.append(activity.continues)
    return needed


class CellHistory:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._by_cell: dict[str, set[str]] = defaultdict(set)
        self._assigned: set[str] = set()
        self._replaced: set[str] = set()

    def assign_new_work(self, cell: str) -> bool:
        """Give `cell` all that was recorded since the last call. Says whether there was any."""
        new = {activity.id for activity in self._log.activities()} - self._assigned
        self._assigned |= new
        self._by_cell[cell] |= new
        return bool(new)

    def replace(self, cell: str) -> None:
        """Forget what the cell did, and the scores that other cells gave to its models."""
        old = self._by_cell.pop(cell, set())
        self._replaced |= old | {each.id for each in self._log.scorings if each.fitted in old}

    def replace_all(self) -> None:
        self._replaced |= {activity.id for activity in self._log.activities()}

    def _ids_that_count(self) -> set[str]:
        """A replaced step still counts while another cell's result rests on what it made."""
        by_id = {activity.id: activity for activity in self._log.activities()}
        inside = defaultdict(list)
        for each in by_id.values():
            inside[each.parent or (each.within and each.within[0])].append(each.id)
        kept: set[str] = set()
        waiting = [name for name in by_id if name not in self._replaced]
        while waiting:
            name = waiting.pop()
            if name in by_id and name not in kept:
                kept.add(name)
                waiting += [*_needs(by_id[name]), *inside[name]]
        return kept

    def current(self) -> Log:
        """The log as if each cell had only run its latest time."""
        log, kept = self._log, self._ids_that_count()
        lists = {
            name: [activity for activity in getattr(log, name) if activity.id in kept]
            for name in ("steps", "calls", "scorings", "gaps")
        }
        current = Log(**{**vars(log), **lists})
        locations = {activity.location for activity in current.activities()}
        current.ignore_comments = {
            location: codes
            for location, codes in log.ignore_comments.items()
            if location in locations
        }
        return current
