"""An OpenAI-compatible server on loopback that misbehaves on request."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}, {}


def refusal(status, message="no", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): v for name, v in headers.items()}


class ScriptedServer(ThreadingHTTPServer):
    """`script` takes a request's JSON, and gives a status, a body and headers, or "drip" or "hang up"."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], []
        self.script = lambda request: completion({"aspects": []})
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        outcome = self.server.script(request)
        if outcome == "hang up":
            return
        status, body, headers = (200, " " * 100, {}) if outcome == "drip" else outcome
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            for part in [b" "] * len(data) if outcome == "drip" else [data]:
                self.wfile.write(part)
                time.sleep(0.1 * (outcome == "drip"))

    def log_message(self, *_):
        pass
