"""The command that starts the server."""

from typing import Annotated

from typer import Option

import kgrag
from kgrag.cli.options import GraphPath, ModelOptions, TemplateFolders
from kgrag.cli.output import tell
from kgrag.processes import import_alone
from kgrag.settings import Serving


def serve(
    graph: GraphPath,
    port: Annotated[int, Option(help="With 0, any port that is free.")] = Serving.port,
    host: Annotated[str, Option(help="The address to listen on. Beyond loopback it needs a token.")] = (
        Serving.host
    ),
    token: Annotated[
        str | None, Option(envvar="KGRAG_TOKEN", help="The bearer token that requests must carry.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A web origin that may call the server from a browser.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name by which the server is reached.")
    ] = None,
    query_timeout: Annotated[float, Option(help="Seconds for one SPARQL query.")] = Serving.query_timeout,
    query_memory: Annotated[float, Option(help="Megabytes for one SPARQL query.")] = Serving.query_memory,
    max_result: Annotated[float, Option(help="Megabytes in one SPARQL result.")] = Serving.max_result,
    templates: TemplateFolders = None,
    *,
    model: ModelOptions,
) -> None:
    """Serve a web page, a SPARQL endpoint and a JSON API. New versions of the graph are picked up.

    Example: kgrag serve shop.kg --port 8000
    """
    limits = (query_timeout, query_memory, max_result)
    serving = Serving(host, port, token, allow_origin or (), allow_host or (), *limits)
    import_alone("spacy", "lightgbm")
    kgrag.serve(
        kgrag.open(graph, model.chosen(), templates=templates or ()),
        serving,
        lambda url: tell(f"Serving {graph} at {url}/ with {url}/sparql and {url}/api. Ctrl-C stops it."),
    )
