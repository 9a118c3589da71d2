"""Writes LeRobot folders, with the paths and columns of lerobot 0.3.3 (v2.1) and 0.6 (v3.0)."""

import json

import cv2
import numpy as np
import pytest

from support.video import write_video

PATHS = {
    "v2.1": (
        "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    ),
    "v3.0": (
        "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    ),
}


def write_dataset(root, version, states, cameras, fps=10, names=None, encoder="libx264"):
    """`states` has an array for each episode, and `cameras` by name a list of images for each.

    v3 gets three episodes in a data file and two in a video. Without `encoder`, the images are embedded.
    """
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    keys = {f"observation.images.{name}": episodes for name, episodes in cameras.items()}
    (data_path, video_path), width = PATHS[version], states[0].shape[1]
    tables, films, index = {}, {}, []
    for number, state in enumerate(states):
        place = {"episode_chunk": number // 2, "episode_index": number, "chunk_index": 0}
        columns = {
            "observation.state": arrow.array(state.tolist(), arrow.list_(arrow.float32(), width)),
            "action": (-state).tolist(),
            "timestamp": np.float32(np.arange(len(state)) / fps),
            "episode_index": [number] * len(state),
        }
        index.append({"episode_index": number, "data/chunk_index": 0, "data/file_index": number // 3})
        for key, episodes in keys.items():
            if encoder:
                film = films.setdefault(video_path.format(video_key=key, file_index=number // 2, **place), [])
                found = {"chunk_index": 0, "file_index": number // 2, "from_timestamp": len(film) / fps}
                index[-1] |= {f"videos/{key}/{name}": value for name, value in found.items()}
                film += episodes[number]
            else:
                pngs = (cv2.imencode(".png", image[..., ::-1])[1].tobytes() for image in episodes[number])
                columns[key] = [{"bytes": png, "path": "frame.png"} for png in pngs]
        tables.setdefault(data_path.format(file_index=number // 3, **place), []).append(arrow.table(columns))
    if version == "v3.0":
        tables["meta/episodes/chunk-000/file-000.parquet"] = [arrow.Table.from_pylist(index)]
    for name, parts in tables.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(arrow.concat_tables(parts), root / name, row_group_size=100)
    for name, images in films.items():
        write_video(root / name, images, fps, encoder)
    features = {
        name: {"dtype": "float32", "shape": [width], "names": names}
        for name in ("observation.state", "action")
    }
    features |= {key: {"dtype": "video" if encoder else "image"} for key in keys}
    info = {"codebase_version": version, "fps": fps, "total_episodes": len(states), "chunks_size": 2}
    (root / "meta").mkdir(exist_ok=True)
    info |= {"data_path": data_path, "video_path": video_path if encoder else None, "features": features}
    (root / "meta/info.json").write_text(json.dumps(info))
    return root
