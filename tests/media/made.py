"""Scans, recordings and videos with known contents."""

import io
import subprocess
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

RATE = 16_000


def page(lines, size=(700, 300), points=22):
    """`lines` are texts one below the other, or `(x, y, text)`."""
    image = Image.new("RGB", size, "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(points)
    for index, line in enumerate(lines):
        x, y, text = (30, 30 + index * points * 1.6, line) if isinstance(line, str) else line
        draw.text((x, y), text, "black", font)
    return image


def scanned(image, angle=0.0):
    """As a poor scanner gives it: askew, blurred, grey, grainy and compressed."""
    image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    grey = np.asarray(image.convert("L").filter(ImageFilter.GaussianBlur(0.7))) * 0.7 + 50
    grey += np.random.default_rng(0).normal(0, 8, grey.shape)
    data = encoded(Image.fromarray(grey.clip(0, 255).astype(np.uint8)), "JPEG", quality=45)
    return Image.open(io.BytesIO(data)).convert("RGB")


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def spoken(text, voice="en-us", speed=150):
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), text]
    return decoded(subprocess.run(command, capture_output=True, check=True).stdout)


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def tone(seconds, pitch=440):
    return (0.4 * np.sin(np.arange(int(seconds * RATE)) * 2 * np.pi * pitch / RATE)).astype("f4")


def decoded(data):
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(io.BytesIO(data)) as container:
        frames = [*container.decode(audio=0), None]
        return np.concatenate(
            [f.to_ndarray()[0] for one in frames for f in resampler.resample(one)]
        )


def write_sound(path, samples, codec="pcm_s16le", rate=RATE, layout="mono", **options):
    with av.open(str(path), "w", **options) as container:
        _add_sound(container, container.add_stream(codec, rate, layout=layout), samples)
    return path


def write_video(path, seconds, draw, sound=None, codec="libx264", fps=10, **options):
    """`draw(time)` gives each frame; `rotation` is what a phone would store."""
    rotation, shape = options.pop("rotation", 0), options.pop("pixel_shape", 1)
    with av.open(str(path), "w", **options) as container:
        quick = {"preset": "ultrafast", "bf": "2", "g": "50"} if codec == "libx264" else {}
        video = container.add_stream(codec, fps, options=quick)
        video.codec_context.width, video.codec_context.height = draw(0).size
        video.codec_context.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
        video.codec_context.sample_aspect_ratio = Fraction(shape)
        if rotation:
            video.set_display_rotation(rotation)
        audio = None
        if sound is not None:  # in PyAV 19 the default coder never finishes on some speech
            audio = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono")
        for index in range(int(seconds * fps)):
            frame = av.VideoFrame.from_ndarray(np.asarray(draw(index / fps)), "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, fps)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        if audio:
            _add_sound(container, audio, sound)
    return path


def scene_with_event(start, size=(320, 180)):
    """A blue ball that never stops moving, and for one second a small red square."""

    def draw(time):
        image = Image.new("RGB", size, (200, 220, 200))
        pen, x = ImageDraw.Draw(image), time * 37 % (size[0] - 30)
        pen.ellipse((x, 130, x + 30, 160), "blue")
        if start <= time < start + 1:
            pen.rectangle((40, 30, 70, 60), "red")
        return image

    return draw


def has_red(image):
    red, green, blue = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    return ((red > 200) & (green < 70) & (blue < 70)).sum() > 100


def _add_sound(container, stream, samples):
    for start in range(0, len(samples), RATE):
        block = np.ascontiguousarray(samples[None, start : start + RATE], np.float32)
        frame = av.AudioFrame.from_ndarray(block, "flt", "mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
        container.mux(stream.encode(frame))
    container.mux(stream.encode(None))
