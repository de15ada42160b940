"""The version of each format that users keep. A release reads these and every earlier one.

Before raising one, teach its reader to migrate the last: `tests/stored/` has a sample of each that was released.
"""

from atomc.support.diagnostics import Place, config_error

SETTINGS = 1
KIND_FILE = 1
RETRIEVAL_TESTS = 1
COMPILED_FOLDER = 1
INGEST_SIDECAR = 1
INGEST_JOURNAL = 1
TREE = 1
SEARCH_STORE = 1


def refuse_newer(found: int, known: int, place: Place) -> None:
    if found > known:
        message = f"this file has format {found}, but this release of atomc reads format {known}"
        raise config_error(message, place, hint="upgrade atomc")
