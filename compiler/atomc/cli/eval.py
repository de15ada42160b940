"""`atomc eval`."""

from pathlib import Path

import click

from atomc.cli import options
from atomc.cli.messages import counted, print_json, show
from atomc.support import config


@click.command("eval")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@options.compiled
@options.output_format("text", "json")
def command(file: Path | None, folder: Path | None, style: str) -> None:
    """Test that tasks bring the right atoms.

    FILE is YAML: by default, eval.yaml in the project.
    """
    from atomc.retrieval.evaluation import read_cases, run_case

    with options.open_catalogue(folder) as catalogue:
        results = [
            run_case(case, catalogue) for case in read_cases(file or config.load().root / "eval.yaml", catalogue)
        ]
        whole = catalogue.listing.total_tokens
    found, expected = sum(it.found for it in results), sum(len(it.case.expect) for it in results)
    used = [it.context.tokens for it in results if not it.case.nothing] or [0]
    misses, failed = [miss for it in results for miss in it.misses], sum(bool(it.misses) for it in results)
    if style == "json":
        tokens = {"mean": round(sum(used) / len(used)), "largest": max(used), "corpus": whole}
        totals = {"tests": len(results), "failed": failed, "recall": found / expected if expected else None}
        print_json({**totals, "tokens": tokens, "misses": [miss.as_json() for miss in misses]})
    else:
        show(misses, err=False)
        recall = f" Recall {found / expected:.1%} ({found} of {expected})." if expected else ""
        click.echo(f"{len(results) - failed:,} of {counted(len(results), 'test')} passed.{recall}")
        click.echo(
            f"Tokens: {sum(used) / len(used):,.0f} on average and {max(used):,} at most, of {whole:,} in the corpus."
        )
    if failed:
        raise SystemExit(1)
