import re
import socket
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


class MailServer:
    """A real SMTP server on loopback."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self.messages = []
        self.recipients = []
        self.link = ""  # The path of the first link in the latest message.
        self.refusals = []  # To answer with first.

    def __enter__(self):
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.refusals:
            return self.refusals.pop(0)
        self.recipients += envelope.rcpt_tos
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.link = re.search(r"https://faults\.example(/\S*)", self.messages[-1].get_content())[1]
        return "250 OK"
