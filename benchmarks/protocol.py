"""Runs the query tests of the W3C's SPARQL 1.1 Protocol manifest against kgrag's endpoint.

    python benchmarks/protocol.py --manifest rdf-tests/sparql/sparql11/protocol/manifest.ttl

Each test gets a store with just its own graphs. The update tests are left out, as the endpoint is read-only.
"""

import argparse
import socket
import sys
import threading
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import url2pathname

import pyoxigraph
import rdflib
import uvicorn

from kgrag.server.app import endpoint_app
from kgrag.settings import Serving
from kgrag.sparql.engine import StoreSource

MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = rdflib.Namespace("http://www.w3.org/2011/http#")
CNT = rdflib.Namespace("http://www.w3.org/2011/content#")
UT = rdflib.Namespace("http://www.w3.org/2009/sparql/tests/test-update#")


def store_for(test: rdflib.resource.Resource, folder: str) -> StoreSource:
    store = pyoxigraph.Store(folder)
    for data in test[UT.graphData]:
        path = url2pathname(data.value(UT.graph).identifier.removeprefix("file://"))
        store.load(path=path, to_graph=pyoxigraph.NamedNode(data.value(rdflib.RDFS.label)))
    store.flush()
    return StoreSource(folder, "http://www.example/")


def passes(request: rdflib.resource.Resource, port: int) -> bool:
    body, listed, expected = (request.value(term) for term in (HT.body, HT.headers, HT.resp))
    headers = (
        {str(own.value(HT.fieldName)): str(own.value(HT.fieldValue)) for own in listed.items()}
        if listed
        else {}
    )
    content = body and body.value(CNT.chars).encode(str(body.value(CNT.characterEncoding)))
    connection = HTTPConnection("127.0.0.1", port)
    connection.request(
        str(request.value(HT.methodName)), str(request.value(HT.absolutePath)), content, headers
    )
    response = connection.getresponse()
    statuses = [own.identifier[-3:] for own in expected[MF.expectedStatus]]
    if f"{response.status // 100}xx" not in statuses:
        return False
    kind, media_type = str(expected.value(MF.expectedFormat)), response.headers.get_content_type()
    if kind == "RDF":
        return rdflib.Graph().parse(data=response.read(), format=media_type) is not None
    if kind in ("boolean", "tabular"):
        result = rdflib.query.Result.parse(response, content_type=media_type)
        wanted = expected.value(MF.expectedBoolean)
        return (result.type == "ASK") == (kind == "boolean") and (
            wanted is None or wanted.value == result.askAnswer
        )
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--manifest", type=Path, required=True)
    manifest = rdflib.Graph().parse(parser.parse_args().manifest)
    entries = manifest.resource(next(manifest.objects(None, MF.entries))).items()
    tests = {test.identifier.fragment: test for test in entries if "update" not in test.identifier.fragment}
    sources, failed = [], 0
    server = uvicorn.Server(
        uvicorn.Config(endpoint_app(lambda: (sources[-1], {}), Serving()), log_level="error")
    )
    with socket.create_server(("127.0.0.1", 0)) as listener, TemporaryDirectory() as scratch:
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        for name, test in tests.items():
            sources.append(store_for(test, f"{scratch}/{name}"))
            requests = test.value(MF.action).value(HT.requests).items()
            passed = all(passes(request, listener.getsockname()[1]) for request in requests)
            failed += not passed
            print("pass" if passed else "FAIL", name)
    print(f"{len(tests) - failed} of {len(tests)} passed.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
