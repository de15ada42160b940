"""The entry point of the `atomc` command."""

import atexit
import gc


def run() -> None:
    # Garbage collection during imports and at exit would take a fifth of the time of a build with no changes.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    from atomc.cli import main

    main(prog_name="atomc")


if __name__ == "__main__":
    run()
