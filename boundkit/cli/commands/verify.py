"""`boundkit verify`: replay a certificate. The commands that write one do so from here."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import boundkit as bk

from ...errors import InputError
from ...io.documents.blocks import Verbatim
from ...io.opening import name_of, read_bytes
from ...io.writing import check_writable, write_bytes
from .. import options
from ..options import argument
from ..output import exit_status, print_json, show

MAX_MB = 10

_START = b'{"format": "boundkit certificate"'


def command(
    files: list[str] = argument("FILE...", "From prove --certificate or audit --certificates."),
    as_json: bool = options.JSON,
) -> int:
    """Replay certificates, and print the statement that each establishes.

    A folder stands for the .json files in it.
    """
    results = []
    for given in files:
        is_folder = Path(given).is_dir()
        if not (paths := sorted(map(str, Path(given).glob("*.json"))) if is_folder else [given]):
            raise InputError(f"there is no .json file in {name_of(given)}")
        for path in paths:
            results += _replayed(path, f"{name_of(path)}: " * (is_folder or len(files) > 1))
    if as_json:
        print_json({"verified": [record(result) for result in results]})
    else:
        show(*(Verbatim(repr(result)) for result in results))
    return exit_status(results[0].status) if len(results) == 1 else 0


def _replayed(file: str, place: str) -> list[Any]:
    """What each certificate of a file establishes. They share one budget."""
    from ...checker.budget import budget
    from ...checker.replay import MAX_WORK

    contents = read_bytes(file, MAX_MB)
    try:
        data = json.loads(contents, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"cannot read {name_of(file)} as JSON: {why}") from None
    several, results = isinstance(data, list) and bool(data), []
    with budget(work=MAX_WORK):
        for entry, certificate in enumerate(data if several else [data], 1):
            try:
                results.append(bk.verify(certificate))
            except InputError as error:
                raise InputError(place + f"entry {entry}: " * several + str(error)) from None
    return results


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader of the file would see the first of two claims, and JSON would keep the last."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return found


def record(result: Any) -> dict[str, Any]:
    """A verdict and its statement, as JSON."""
    statement = result.statement
    return {
        "status": result.status,
        "claim": statement.claim.text(),
        "variables": statement.variables,
        "domain": statement.domain_text(),
        "reason": result.reason,
    }


def check_destination(path: Path, *, force: bool) -> None:
    """Without `force`, a certificate replaces an earlier certificate and nothing else."""
    is_ours = False
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            is_ours = file.read(100).lstrip(b"[").startswith(_START)
    check_writable(path, force=force or is_ours)


def save(path: Path, certificates: Sequence[dict[str, Any]]) -> None:
    """Write one certificate, or a list of several."""
    data = certificates[0] if len(certificates) == 1 else certificates
    write_bytes(path, f"{json.dumps(data)}\n".encode())
