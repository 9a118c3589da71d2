"""Where a LeRobot folder keeps each episode, after `lerobot.datasets` 0.3.3 (v2) and 0.6 (v3)."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.extras import import_extra

INFO = Path("meta/info.json")
PARTS = ("meta", "data", "videos", "images")
_MAX_INFO_BYTES = 1 << 24
_EPISODE = re.compile(r"episode_(\d{1,9})")
_RANGE = re.compile(r"(\d{1,9})(?:(-)(\d{0,9}))?")
_FIELD = re.compile(r"\{(\w+)(?::0?\dd)?\}")


class Episode(NamedTuple):
    number: int
    data: Path
    video: Path | None  # None where the pictures are in `data`
    start: float = 0.0  # seconds into `video`, which in v3 holds many episodes

    @property
    def is_present(self) -> bool:
        return self.data.is_file() and (self.video is None or self.video.is_file())


def is_dataset(path: Path) -> bool:
    return (path / INFO).is_file()


def episode_path(root: Path, number: int) -> Path:
    """The name under which one episode is a recording. No such file exists."""
    return root / f"episode_{number:06d}"


def episode_number(path: Path) -> int | None:
    """The inverse of `episode_path`; None for any other path."""
    match = _EPISODE.fullmatch(path.name)
    return int(match[1]) if match and is_dataset(path.parent) and not path.exists() else None


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Turns whatever is wrong with a dataset's file into an error that names it."""
    arrow = import_extra("pyarrow", "lerobot")
    try:
        yield
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, TypeError, LookupError, AttributeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:200]
        raise InputError(f"{file} is not as LeRobot writes it ({problem}). Download it again.") from None


class Dataset:
    """A folder with `meta/info.json`, as one camera sees it."""

    def __init__(self, root: Path, camera: str = "") -> None:
        self.root = root
        with reading(root / INFO), (root / INFO).open("rb") as file:
            self._info = json.loads(file.read(_MAX_INFO_BYTES))
            version = str(self._info["codebase_version"])
            if not re.match(r"v?[23]\.", version):
                raise InputError(f"it is LeRobot {version[:20]}. Convert it to version 2 or 3.")
            self._packed = version.lstrip("v").startswith("3")
            self.features: dict[str, Any] = dict(self._info["features"])
            self.fps = float(self._info["fps"])
            if not 1e-3 < self.fps < 1e6:
                raise ValueError(f"fps is {self.fps}")
            self.camera = self._camera(camera)
            self._has_video = self.features[self.camera]["dtype"] == "video"
        if self._has_video:
            import_extra("av", "lerobot")

    def choose(self, episodes: str) -> tuple[list[Episode], str]:
        """The episodes that are here and in a list such as "0-9,12", and a note if some are not here."""
        ranges = parse_episodes(episodes)
        present = [episode for episode in self._episodes() if episode.is_present]
        if not present:
            raise InputError(f"no episode has both its data and its {self.camera} here. Download them.")
        chosen = [episode for episode in present if not ranges or any(episode.number in r for r in ranges)]
        for wanted in ranges:
            if not any(episode.number in wanted for episode in chosen):
                raise InputError(f"episode {wanted[0]} is not here. --episodes can be: {_spans(present)}.")
        total = self._info.get("total_episodes")
        listed = range(min(total, 10**7) if isinstance(total, int) else 0)
        expected = len({n for r in ranges for n in listed[r.start : r.stop]}) if ranges else len(listed)
        short = f"only {len(chosen)} of {expected} episodes are here: {_spans(chosen)}"
        return chosen, short if len(chosen) < expected else ""

    def episode(self, number: int) -> Episode:
        for episode in self._episodes(number):
            if episode.is_present:
                return episode
        return self.choose(str(number))[0][0]  # says which there are

    def _camera(self, asked: str) -> str:
        cameras = [name for name, about in self.features.items() if about["dtype"] in ("video", "image")]
        ordinary = [name for name in cameras if not _is_depth(self.features[name])]
        found = matching(asked, cameras) if asked else ordinary
        if len(found) == 1 and found[0] in ordinary:
            return found[0]
        if not ordinary:
            raise InputError("it holds no colour or grey camera. Give a dataset that has one.")
        problem = "it has several cameras" if len(found) > 1 else f"{asked} is no colour or grey camera of it"
        raise InputError(f"{problem}. --camera can be: {', '.join(ordinary)}.")

    def _episodes(self, only: int | None = None) -> list[Episode]:
        with reading(self.root / INFO):
            return sorted(self._from_index(only) if self._packed else self._from_names(only))

    def _from_names(self, only: int | None) -> Iterator[Episode]:
        """v2 has files for each episode."""
        numbers = {only} if only is not None else set()
        if only is None:
            files = self.root.glob(_FIELD.sub("*", self._template("data_path")))
            numbers = {int(match[1]) for file in files if (match := re.search(r"(\d+)\D*$", file.stem))}
        for number in numbers:
            place = {"episode_chunk": number // max(self._info["chunks_size"], 1), "episode_index": number}
            video = self._path("video_path", **place) if self._has_video else None
            yield Episode(number, self._path("data_path", **place), video)

    def _from_index(self, only: int | None) -> Iterator[Episode]:
        """v3 packs many episodes into a file, and says where in `meta/episodes`."""
        parquet, video = import_extra("pyarrow.parquet", "lerobot"), f"videos/{self.camera}"
        columns = ["episode_index", "data/chunk_index", "data/file_index"]
        columns += [
            f"{video}/{key}" for key in ("chunk_index", "file_index", "from_timestamp")
        ] * self._has_video
        for file in self.root.glob("meta/episodes/*/[!.]*.parquet"):
            with reading(file):
                table = parquet.ParquetFile(file).read(columns, use_threads=False)
                rows = zip(*(table[column].to_numpy() for column in columns), strict=True)
                for number, chunk, part, *place in (row for row in rows if only is None or row[0] == only):
                    data = self._path("data_path", chunk_index=int(chunk), file_index=int(part))
                    if not place:
                        yield Episode(int(number), data, None)
                        continue
                    film = self._path("video_path", chunk_index=int(place[0]), file_index=int(place[1]))
                    yield Episode(int(number), data, film, float(place[2]))

    def _template(self, key: str) -> str:
        template = self._info[key]
        if set("{}") & set(_FIELD.sub("", template)):
            raise ValueError(f"{key} is {template}")
        return inside(template)

    def _path(self, key: str, **place: int) -> Path:
        return self.root / inside(self._template(key).format(video_key=self.camera, **place))


def inside(relative: str) -> str:
    """A path that the dataset names. Only links, as in Hugging Face's cache, may lead out of its folder."""
    if relative.startswith("/") or ".." in relative.split("/"):
        raise ValueError(f"{relative} lies outside the dataset")
    return relative


def matching(asked: str, names: Sequence[str]) -> list[str]:
    """The features that the user means, who may give only the end of a name."""
    return [asked] if asked in names else [name for name in names if name.endswith(f".{asked}")]


def parse_episodes(text: str) -> list[range]:
    """
    >>> parse_episodes("0-9, 12")
    [range(0, 10), range(12, 13)]
    """
    ranges = []
    for item in re.findall(r"[^,\s]+", re.sub(r"\s*-\s*", "-", text.strip("[] "))):
        match = _RANGE.fullmatch(item)
        last = match and (int(match[3] or 10**9) if match[2] else int(match[1]))
        if not match or last is None or last < int(match[1]):
            raise InputError(f"{item[:40]!r} names no episodes. Give numbers and ranges, as in 0-9,12,20-")
        ranges.append(range(int(match[1]), last + 1))
    return ranges


def _is_depth(feature: dict[str, Any]) -> bool:
    about = {**(feature.get("info") or {}), **(feature.get("video_info") or {})}
    return bool(about.get("is_depth_map") or about.get("video.is_depth_map"))


def _spans(episodes: list[Episode], most: int = 20) -> str:
    numbers = {episode.number for episode in episodes}
    firsts, lasts = (sorted(n for n in numbers if n + step not in numbers) for step in (-1, 1))
    spans = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    return ",".join(spans[:most]) + ",..." * (len(spans) > most)
