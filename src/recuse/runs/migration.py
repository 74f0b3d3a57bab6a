"""Read what version 0.1.0 stored, which is format 1. Only runs and pending answers have changed since."""

from typing import Any

from recuse.runs.files import load, save
from recuse.runs.paths import Paths

Fields = dict[str, Any]

_WAITS = "It waits for `recuse answer`."  # format 1 has only this sentence to show that a step waits


def upgrade_run(old: Fields, paths: Paths | None = None) -> Fields:
    """The fields of a run in today's format. With `paths`, the answers that a merge held go to the journal."""
    log = _renamed(old.pop("docket"), hearings="disputes", raised="escalated")
    log["unread"] = {path: {"step": path, "error": error} for path, error in log["unread"].items()}
    for failure in (*old["report"]["failed"], *log["unread"].values()):
        failure["is_waiting"] = failure["error"] == _WAITS
    for dispute in log["disputes"].values():
        dispute["is_waiting"] = dispute["why"] == _WAITS
    old["format"] = 2
    old["report"].setdefault("is_checked", bool(old["report"]["stats"]))  # only checks leave stats
    if "kind" in old:
        return old | {"model_log": log, "state": _renamed(old["state"], hearings="disputes")}
    id, report, accepted = old.pop("id"), old.pop("report"), old.pop("kept")
    if accepted and paths:
        _add_entry(paths, id=f"0-{id}", run=id, stage="accepted", accepted=accepted)
    if report["is_checked"]:
        report["built"] = set(report["stats"].get("gates", {}).values()) == {"passed"}
    state = _renamed(old, taken="applied")
    for decision in (*state["decisions"], *report["decisions"]):
        decision["is_format_1"] = True
    return {
        "format": old["format"],
        "id": id,
        "kind": "merge",
        "state": state,
        "model_log": log,
        "report": report,
    }


def move_drafts(paths: Paths) -> None:
    """Move the answers of an interview that was cut off to the journal."""
    if (file := paths.own / "jottings.json").exists():
        old = load(file, Fields)
        _add_entry(paths, id="draft", run=old["run"], stage="draft", answers=old["answers"])
        file.unlink(missing_ok=True)


def _add_entry(paths: Paths, **fields: object) -> None:
    save(paths.journal / f"{fields['id']}.json", {"format": 2, **fields})


def _renamed(fields: Fields, **names: str) -> Fields:
    return {names.get(name, name): value for name, value in fields.items()}
