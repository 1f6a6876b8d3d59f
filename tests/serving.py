"""Real servers on loopback."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import requests

KGRAG = Path(sys.executable).with_name("kgrag")


class Served:
    def __init__(self, url, process):
        self.url, self.process = url, process

    def get(self, path, headers=None, **fields):
        return requests.get(self.url + path, fields, headers=headers)

    def post(self, path, body=None, **more):
        return requests.post(self.url + path, json=body, **more)

    def query(self, text, accept="*/*", **fields):
        return self.post("/sparql", data={"query": text, **fields}, headers={"Accept": accept})


@contextmanager
def served(graph, *options):
    command = [KGRAG, "serve", graph, "--port", "0", *map(str, options)]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("Serving"), first + process.stderr.read()
            yield Served("http://127.0.0.1:" + re.search(r":(\d+)/", first)[1], process)
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@contextmanager
def static_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()
