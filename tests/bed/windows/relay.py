"""The Linux end of torch_init.py: for each connection, the executor's script in a real PyTorch."""

import contextlib
import json
import select
import socket
import socketserver
import subprocess
import threading


@contextlib.contextmanager
def relaying(linux):
    """Gives the port. `linux` is the machine whose PyTorch serves."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            link = self.connection
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            request = json.loads(self.rfile.readline())
            link.sendall(b"!")
            environment = linux.full_environment | request["variables"]
            command = [linux.python, *request["arguments"]]
            with subprocess.Popen(command, stdin=link, stderr=subprocess.DEVNULL, env=environment) as child:
                # The end of either side is the end of the other.
                hung_up = select.poll()
                hung_up.register(link, select.POLLRDHUP)
                while child.poll() is None and not hung_up.poll(50):
                    pass
                child.kill()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
