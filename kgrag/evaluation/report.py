"""An evaluation as one HTML page that needs no other file."""

import jinja2

from kgrag.evaluation.results import Evaluation
from kgrag.evaluation.tables import HEADINGS, tables
from kgrag.resources import resource


def report_html(evaluation: Evaluation) -> str:
    loader = jinja2.FileSystemLoader(resource("templates", "report"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return environment.get_template("report.html.jinja").render(
        evaluation=evaluation, tables=tables(evaluation), headings=HEADINGS
    )
