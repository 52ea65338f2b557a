"""Reading the requests that the providers' stand-ins get."""

import base64
import io

from PIL import Image

from tests.support.providers import error

NO_MONEY = error(402, "Your credits are used up.")


def parts(body, kind):
    return [part for part in body["messages"][-1]["content"] if part["type"] == kind]


def pictures(body):
    """In the forms of chat completions, OpenAI's Responses API and Anthropic."""
    found = [part["image_url"]["url"] for part in parts(body, "image_url")]
    found += [part["image_url"] for part in parts(body, "input_image")]
    found += [part["source"]["data"] for part in parts(body, "image")]
    return [Image.open(io.BytesIO(base64.b64decode(data.rpartition(",")[2]))) for data in found]


def texts(body):
    return [part["text"] for part in parts(body, "text") + parts(body, "input_text")]


def upload(body):
    """The sound in a request to any transcriber."""
    if "file" in body:
        return body["file"]
    (inline,) = (p["inlineData"] for p in body["contents"][0]["parts"] if "inlineData" in p)
    return base64.b64decode(inline["data"])
