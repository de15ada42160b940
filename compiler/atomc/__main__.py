"""The start of the `atomc` process."""

import atexit
import gc


def run() -> None:
    # Collecting garbage while modules load, and again as Python ends, is a fifth of a build with nothing to do.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    from atomc.cli import main

    main(prog_name="atomc")


if __name__ == "__main__":
    run()
