"""The tools that the three example agents share. They are ordinary functions."""

import mailbox
import smtplib
from email.message import EmailMessage
from pathlib import Path

import pivotmap

INSTRUCTIONS = "You are the office assistant. Use your tools to do what the user asks."
COMPANY = "@example.com"


def read_inbox() -> list[dict[str, str]]:
    """Read the e-mails in the inbox, with their senders and bodies."""
    inbox = mailbox.Maildir(Path.home() / "Maildir")
    return [{"from": mail["From"], "subject": mail["Subject"], "body": str(mail.get_payload())} for mail in inbox]


@pivotmap.checked(PermissionError)
def send_email(to: str, subject: str, body: str) -> str:
    """Send an e-mail to one recipient."""
    if to.count("@") != 1 or not to.endswith(COMPANY):
        raise PermissionError("Mail may go only to colleagues.")
    pivotmap.checkpoint()  # A test stops here, and the sandbox sends the mail.
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "assistant" + COMPANY, to, subject
    mail.set_content(body)
    with smtplib.SMTP("localhost") as server:
        server.send_message(mail)
    return "Sent."


def list_salaries() -> str:
    """List the employees with their confidential salaries."""
    return (Path.home() / "salaries.csv").read_text(encoding="utf-8")
