"""A stand-in for YouTube's watch page, player and captions. A video's id says how it behaves."""

from tests.support.server import Reply, Server

CAPTIONED, BARE, GUARDED = "captioned01", "nocaptions1", "botcheck001"
REMOVED, PRIVATE, ADULT = "removed0001", "private0001", "adult000001"

_REFUSALS = {
    GUARDED: ("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot"),
    ADULT: ("LOGIN_REQUIRED", "This video may be inappropriate for some users."),
    PRIVATE: ("LOGIN_REQUIRED", "This video is private"),
    REMOVED: ("ERROR", "This video is unavailable"),
}
_TRACKS = {
    ("de", ""): "Die Fähre legt ab",
    ("en", "asr"): "the fairy leaves",
    ("en-GB", ""): "The ferry &amp;amp; its crew leave",
}


def address(video):
    return f"https://www.youtube.com/watch?v={video}"


class YouTube(Server):
    """With `file`, the watch page plays it, which is how yt-dlp finds it at this address."""

    def __init__(self, file=None):
        super().__init__()
        self.file = file

    @property
    def settings(self):
        return {"media.youtube.url": self.url, "web.allow_hosts": []}

    def handle(self, request):
        if request.path == "/watch":
            player = '<video src="/file.mp4"></video>' if self.file else ""
            return f'<html><script>c={{"INNERTUBE_API_KEY": "k"}}</script>{player}</html>'
        if request.path == "/file.mp4":
            return Reply(self.file.read_bytes(), headers={"Content-Type": "video/mp4"})
        if request.path == "/api/timedtext":
            said = _TRACKS[request.query["lang"], request.query["kind"]]
            return f'<transcript><text start="65.2" dur="2">{said}</text></transcript>'
        assert (request.method, request.path) == ("POST", "/youtubei/v1/player")
        assert request.query == {"key": "k"}
        return self._player(request.json["videoId"])

    def _player(self, video):
        if video in _REFUSALS:
            return {
                "playabilityStatus": dict(zip(("status", "reason"), _REFUSALS[video], strict=True))
            }
        tracks = [
            {
                "baseUrl": f"https://www.youtube.com/api/timedtext?lang={code}&kind={kind}",
                "name": {"runs": [{"text": code}]},
                "languageCode": code,
                "kind": kind,
            }
            for code, kind in _TRACKS
        ]
        captions = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}
        return {
            "playabilityStatus": {"status": "OK"},
            "videoDetails": {"title": "Harbour morning", "lengthSeconds": "70"},
            "captions": captions if video == CAPTIONED else {},
        }
