"""An HTTP server with a known service time, which goes wrong on request."""

import argparse
import contextlib
import itertools
import json
import os
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

parser = argparse.ArgumentParser()
parser.add_argument("port", type=int)
parser.add_argument("--threads", type=int, default=8)
parser.add_argument("--ms", type=float, default=1, help="the time of a request, or of a token")
parser.add_argument("--fault", help="the name of one of the handler's methods")
parser.add_argument("--after", type=int, default=0, help="requests before the first fault")
parser.add_argument("--every", type=int, default=1, help="one in so many then has it")
parser.add_argument("--loading", type=float, default=0, help="seconds for which it answers 503")
parser.add_argument("--first-ms", type=float, default=0, help="the time before the first token")
parser.add_argument("--cold", type=float, default=0, help="seconds in which it is 3 times as slow")
parser.add_argument("--notes", help="a file for what it is sent")
parser.add_argument("--certificate", help="a file with a key and its certificate, for HTTPS")
options = parser.parse_args()
threads = threading.Semaphore(options.threads)
numbers = itertools.count()
loaded = time.monotonic() + options.loading


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, status, text="", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(text), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def stream(self, tokens, ending):
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        time.sleep(options.first_ms / 1000)
        for _ in tokens:
            time.sleep(options.ms / 1000)
            self.wfile.write(b'data: {"choices": [{"text": "a"}]}\n\n')
        self.wfile.write(ending)

    def crash(self):
        os.abort()

    def hang(self):
        time.sleep(1000)

    def stall(self):
        time.sleep(0.5)
        self.answer(200, "ok")

    def fail(self):
        print("refused", self.headers["Authorization"], flush=True)
        self.answer(500, f"out of memory for {self.headers['Authorization']}")

    def redirect(self):
        self.answer(302, Location="/elsewhere")

    def drop(self):
        self.close_connection = True

    def endless(self):
        self.stream(itertools.count(), b"")

    def break_off(self):
        self.stream(range(2), b"")

    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        if options.notes:
            with open(options.notes, "a") as notes:
                notes.write(f"{self.path} {self.headers['Authorization']} {body}\n")
        if time.monotonic() < loaded:
            return self.answer(503)
        number = next(numbers) - options.after
        if options.fault and number >= 0 and number % options.every == 0:
            return getattr(self, options.fault)()
        with threads:
            if '"stream":true' in body:
                return self.stream(range(json.loads(body)["max_tokens"]), b"data: [DONE]\n\n")
            is_cold = time.monotonic() < loaded + options.cold
            time.sleep(options.ms / 1000 * (3 if is_cold else 1))
        return self.answer(200, "ok")

    do_POST = do_GET


ThreadingHTTPServer.request_queue_size = 1024
server = ThreadingHTTPServer(("127.0.0.1", options.port), Handler)
if options.certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("listening on", server.server_port, flush=True)
with contextlib.suppress(KeyboardInterrupt):
    server.serve_forever()
