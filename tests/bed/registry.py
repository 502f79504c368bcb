"""A registry on the loopback that serves one layout, and misbehaves as it is told."""

import contextlib
import http.server
import json
import threading

from bed.images import MANIFEST


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        layout, name = self.server.layout, self.path.rsplit("/", 1)[1]
        if "/manifests/" in self.path:
            name = json.loads((layout.folder / "index.json").read_text())["manifests"][0]["digest"]
        content = layout.path_of({"digest": name}).read_bytes() if name else b"{}"
        fault = None
        if name in [blob["digest"] for blob in layout.layers]:
            self.server.downloads.append(name)
            fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            content = json.dumps({"errors": [{"code": "UNAVAILABLE", "message": "come back later"}]}).encode()
        self.send_response(fault if isinstance(fault, int) else 200)
        for header, value in {"Content-Type": MANIFEST, "Content-Length": len(content), "Retry-After": 0}.items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault in ("drop", "stall") else content)
        if fault == "stall":
            self.server.closing.wait()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(layout):
    """Each request for a layer takes one of its `faults`: "drop", "stall", or a status."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.layout, server.faults, server.downloads, server.closing = layout, [], [], threading.Event()
        server.reference = f"docker://127.0.0.1:{server.server_port}/app"
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
