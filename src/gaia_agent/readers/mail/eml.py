"""One message: MIME or Outlook mail, or a web page saved as one file."""

import olefile

from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.mail.mime import Mail, mail_bytes, parse_message
from gaia_agent.readers.mail.outlook import to_mime


def read(source: InputFile) -> Parsed:
    mail = Mail(source)
    if olefile.isOleFile(source.path):
        with olefile.OleFileIO(source.path) as ole:
            mail.add(to_mime(ole))
    else:
        mail.add(parse_message(mail_bytes(source.path)))
    return mail.to_parsed()
