"""The commands that fill in an export and find its mistakes."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kgrag
from kgrag.cli.options import AsJson, ColumnOptions, GraphPath
from kgrag.cli.output import progress, show, show_json, table
from kgrag.cli.summaries import counted
from kgrag.output import replacing
from kgrag.processes import import_alone
from kgrag.settings import FINDINGS, LIKELY, SURE

Listings = Annotated[
    Path, Argument(metavar="FILE", help="An export or a table of listings.", show_default=False)
]


def enrich(
    graph: GraphPath,
    file: Listings,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The filled-in copy.", show_default=False)
    ],
    min_confidence: Annotated[
        float, Option(help="Leave out the additions that are less sure, from 0 to 1.")
    ] = SURE,
    review: Annotated[
        Path | None,
        Option(metavar="FILE", help="The review sheet, as .csv or .xlsx. By default beside the copy."),
    ] = None,
    accept: Annotated[
        Path | None, Option(metavar="SHEET", help="Add just what is left in this review sheet.")
    ] = None,
    profile: Annotated[
        str | None, Option(help="Keep to the limits of ebay. An eBay file always does.")
    ] = None,
    json: AsJson = False,
    *,
    columns: ColumnOptions,
) -> None:
    """Fill in the empty aspects of an export, in a copy that is ready to import.

    Example: kgrag enrich shop.kg products.csv -o enriched.csv
    """
    import_alone("spacy", "lightgbm")
    with progress() as observer:
        done = kgrag.enrich(
            graph,
            file,
            output,
            min_confidence=min_confidence,
            review=review,
            accept=accept,
            profile=profile,
            columns=columns.chosen(),
            observer=observer,
        )
    if json:
        return show_json(done.to_dict())
    show(
        f"Wrote {done.output or done.review}: {counted(done.additions, 'addition')} "
        f"to {counted(done.listings, 'listing')}."
    )
    if done.output and done.additions and not accept:
        show(
            f"To choose among them, delete or correct rows in {done.review}, "
            f"and run again with --accept {done.review}"
        )
    return None


def audit(
    graph: GraphPath,
    file: Listings,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write a .csv or .xlsx sheet.")
    ] = None,
    min_confidence: Annotated[
        float, Option(help="Leave out the findings that are less sure, from 0 to 1.")
    ] = LIKELY,
    limit: Annotated[int, Option(help="The most findings.")] = FINDINGS,
    json: AsJson = False,
    *,
    columns: ColumnOptions,
) -> None:
    """List the values that a listing's title or its other values contradict, the most certain first.

    Example: kgrag audit shop.kg products.csv -o mistakes.csv
    """
    from kgrag.enriching.audit import Finding
    from kgrag.enriching.sheets import write_sheet

    import_alone("spacy", "lightgbm")
    with progress() as observer:
        found = kgrag.audit(
            graph,
            file,
            min_confidence=min_confidence,
            limit=limit,
            columns=columns.chosen(),
            observer=observer,
        )
    if output:
        with replacing(output, file) as scratch:
            write_sheet(
                scratch,
                [field.name.title() for field in fields(Finding)],
                (list(vars(finding).values()) for finding in found),
            )
    if json:
        for finding in found:
            show_json(finding.to_dict())
        return
    if found and not output:
        rows = [
            (
                f.row,
                f.title,
                f"{f.aspect}: {f.value}",
                f.expected,
                f"{min(f.confidence, 0.99):.0%}",
                f.evidence,
            )
            for f in found
        ]
        show(table(["Row", "Title", "Has", "Expected", "Confidence", "Evidence"], rows))
    show(f"{counted(len(found), 'likely mistake')}{', which is the --limit' * (len(found) == limit)}.")
