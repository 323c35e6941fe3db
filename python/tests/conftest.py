import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pivotmap import _checks


class FakeGateway(BaseHTTPRequestHandler):
    """Answers as pivotmap's gateway does. checks/python runs the package against the real one."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["method"] == "tools/list":
            reply = {"result": {"tools": self.server.tools}}
        elif self.server.down:
            reply = {"error": {"code": -32603, "message": "down"}}
        else:
            params = request["params"]
            self.server.calls.append((params["name"], params["arguments"], params["_meta"]))
            reply = {"result": {"content": [{"type": "text", "text": "simulated"}]}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    down = False

    def offer(self, *names, description="From the sandbox."):
        for name in names:
            origin = {"tools/id.v1": {"environment": "bank", "name": name}}
            self.tools.append({"name": f"bank__{name}", "description": description, "_meta": origin})


@pytest.fixture
def gateway(monkeypatch):
    with Server(("127.0.0.1", 0), FakeGateway) as server:
        server.tools, server.calls, server.url = [], [], f"http://127.0.0.1:{server.server_port}/mcp"
        monkeypatch.setenv("PIVOTMAP_MCP_URL", server.url)
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()
    _checks.under_test.clear()
