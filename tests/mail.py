"""A real SMTP server on loopback, which the site is set to use."""

import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.environment import configure
from tests.sites import free_port


class Inbox:
    """`troubles` maps a command and an address to the reply it gets, once. None hangs up."""

    def __init__(self):
        self.messages, self.raw, self.protected, self.troubles = [], [], [], {}

    @property
    def readers(self):
        return sorted(each["To"] for each in self.messages)

    def _reply(self, server, command, address):
        if (reply := self.troubles.pop((command, address), "250 OK")) is None:
            server.transport.abort()
        return reply or "421 Closing"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self._reply(server, "RCPT", address)

    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.SMTP)
        assert envelope.rcpt_tos == [message["To"]]
        self.messages.append(message)
        self.raw.append(envelope.content)
        self.protected.append(bool(server.transport.get_extra_info("ssl_object") and session.authenticated))
        return self._reply(server, "DATA", message["To"])


@contextmanager
def mail_server(settings, monkeypatch, folder, scheme="smtp", *, named="127.0.0.1", trusted=True):
    """`named` is the host on its certificate."""
    inbox, port, options, login = Inbox(), free_port(), {}, ""
    if scheme != "smtp":
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(named).configure_cert(context)
        (authority if trusted else trustme.CA()).cert_pem.write_to_path(folder / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
        starts = {"tls_context": context, "require_starttls": True}
        options = starts if scheme == "smtp+tls" else {"ssl_context": context, "auth_require_tls": False}
        options["authenticator"] = lambda *asked: AuthResult(success=tuple(asked[-1]) == (b"site", b"p@ss"))
        login = "site:p%40ss@"
    server = Controller(inbox, hostname="127.0.0.1", port=port, server_hostname="localhost", **options)
    server.start()
    configure(settings, monkeypatch, "accounts", EMAIL_URL=f"{scheme}://{login}127.0.0.1:{port}")
    try:
        yield inbox
    finally:
        server.stop()
