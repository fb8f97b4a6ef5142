"""A chat endpoint on loopback that does what a test tells it to."""

import json
import re
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "card.color == red"


def completion(text, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return 200, {}, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


def sensible(messages):
    """Plays its first card, and guesses `SECRET` once three cards are down."""
    table = messages[1]["content"]
    if "PLAY: <card>" in table:
        return completion(f"Let me see.\nPLAY: {json.loads(re.search('Your hand: (.*)', table)[1])[0]}")
    return completion(f"GUESS: {SECRET}" if "\n3. " in table else "DRAW")


ERRATIC_CARDS = ["PLAY: {0}", "<think>hm</think>**PLAY:** {1}", "PLAY: 14X", "PLAY: 2H 3H", "", "hmm " * 400]
ERRATIC_ACTIONS = [
    "DRAW",
    "SWAP",
    "GUESS: card.face\nCONFIDENCE: 0.3",
    "GUESS: card.colr == red",
    "GUESS: card.rank >",
    "GUESS: only even cards",
    "GUESS: red or even and face cards",
    "GUESS: card.rank > 9\n</thinking>I don't know.",
    f"GUESS: {SECRET}",
    "Hello!",
]


def erratic(messages):
    """The text of a reply that is often bad, and that depends on the chat alone."""
    luck = zlib.crc32(json.dumps(messages).encode())
    if not messages[-1]["content"].endswith("PLAY: <card>"):
        return ERRATIC_ACTIONS[luck % len(ERRATIC_ACTIONS)]
    hand = json.loads(re.findall("Your hand: (.*)", "\n".join(one["content"] for one in messages))[-1])
    return ERRATIC_CARDS[luck % len(ERRATIC_CARDS)].format(hand[0], hand[-1])


class ChatServer(ThreadingHTTPServer):
    """Gives the answers in `script` first, then those of `answer`. Either may be a function of the chat."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.answer = [], sensible
        self.requests, self.keys, self.times = [], set(), []
        self.lock, self.busy, self.busiest = threading.Lock(), 0, 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.times.append(time.monotonic())
            server.keys.add(self.headers["Authorization"])
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
            answer = server.script.pop(0) if server.script else server.answer
        status, headers, body = answer(request["messages"]) if callable(answer) else answer
        with server.lock:
            server.busy -= 1
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            for name, value in {"Content-Length": len(body.encode()), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
