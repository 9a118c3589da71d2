"""CPU time of the recordings' readers beside the bare library calls: `python -m benchmarks.readers`."""

import json
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.speed.timing import Timer, in_turns
from dense_armor_ros.frames.compressed import decode_compressed
from dense_armor_ros.messages.cdr import Writer
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import COMPRESSED_VIDEO, TopicChoice
from dense_armor_ros.messages.video import VideoDecoder
from dense_armor_ros.recordings.cell.script import SimulatedCell
from dense_armor_ros.recordings.joint_table import read_joint_table
from dense_armor_ros.recordings.sources import footages

FRAMES, FPS = 60, 30
Pair = tuple[Callable[[], object], Callable[[], object]]  # ours, and the library's


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def film(path: Path, size: tuple[int, int]) -> Path:
    cell = SimulatedCell()
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, options={"preset": "veryfast", "bf": "0", "g": "30"})
        stream.codec_context.width, stream.codec_context.height = size
        for step in range(FRAMES):
            frame = av.VideoFrame.from_ndarray(cv2.resize(cell.image(step / FPS), size), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def video_topic(folder: Path, size: tuple[int, int]) -> Pair:
    with av.open(str(film(folder / "stream.h264", size))) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    messages = [Header().write(Writer()).blob(data).text("h264").done() for data in packets]

    def ours() -> None:
        decoder = VideoDecoder(COMPRESSED_VIDEO)
        drain(frame.picture() for message in messages for frame in decoder.frames(message))

    def bare() -> None:
        context = av.CodecContext.create("h264", "r")
        context.thread_count = 1
        drain(
            frame.to_ndarray(format="rgb24") for data in packets for frame in context.decode(av.Packet(data))
        )

    return ours, bare


def lerobot(folder: Path, size: tuple[int, int]) -> Pair:
    video, data = film(folder / "0.mp4", size), folder / "0.parquet"
    columns = {"observation.state": [[0.5] * 14] * FRAMES, "timestamp": np.arange(FRAMES) / FPS}
    parquet.write_table(pa.table({**columns, "episode_index": [0] * FRAMES}), data)
    features = {"observation.state": {"dtype": "float32"}, "camera": {"dtype": "video"}}
    info = {"codebase_version": "v2.1", "fps": FPS, "chunks_size": 1000, "features": features}
    info |= {"data_path": "{episode_index}.parquet", "video_path": "{episode_index}.mp4"}
    (folder / "meta").mkdir()
    (folder / "meta/info.json").write_text(json.dumps(info))

    def bare() -> None:
        parquet.read_table(data, use_threads=False)
        with av.open(str(video)) as container:
            container.streams.video[0].codec_context.thread_count = 1
            drain(frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))

    return lambda: drain(next(footages(folder, TopicChoice(), FPS)).in_order()), bare


def jpeg(_: Path, size: tuple[int, int]) -> Pair:
    data = cv2.imencode(".jpg", cv2.resize(SimulatedCell().image(0), size))[1]
    message = data.tobytes()
    return (
        lambda: decode_compressed("jpeg", message),
        lambda: cv2.cvtColor(cv2.imdecode(data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB),
    )


def joint_table(folder: Path, rows: int) -> Pair:
    path = folder / "run.csv"
    values = np.column_stack([np.arange(rows) / 1000, np.random.default_rng(0).normal(size=(rows, 8))])
    np.savetxt(path, values, "%.5f", ",", header="t,a,b,c,d,e,f,g,h", comments="")
    return lambda: read_joint_table(path, print), lambda: np.loadtxt(path, delimiter=",", skiprows=1)


def cases() -> Iterator[tuple[Callable[..., Pair], object]]:
    for reader in (video_topic, lerobot, jpeg):
        yield from ((reader, size) for size in ((320, 240), (1920, 1080)))
    yield from ((joint_table, rows) for rows in (1000, 300_000))


def main() -> None:
    cv2.setNumThreads(1)
    print("| Reader | Input | Ours, ms | Library, ms | Ratio |\n|---|---|---|---|---|")
    for reader, size in cases():
        with tempfile.TemporaryDirectory() as folder:
            ours, bare = in_turns(*(Timer(lambda _, run=run: run()) for run in reader(Path(folder), size)))
        print(f"| {reader.__name__} | {size} | {ours:.2f} | {bare:.2f} | {ours / bare:.2f} |", flush=True)


if __name__ == "__main__":
    main()
