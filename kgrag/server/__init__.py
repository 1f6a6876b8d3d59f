"""The HTTP server: a SPARQL endpoint, a JSON API and a web page, all thin callers of the Python API."""
