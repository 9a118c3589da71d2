"""Every form of bag gives back the messages that rosbags or the mcap library wrote into it."""

import importlib
import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from support import bags

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.topics import IMAGE, JOINT_STATE, Topic
from dense_armor_ros.recordings.bags import codecs
from dense_armor_ros.recordings.bags.reader import is_bag, open_bag
from dense_armor_ros.recordings.bags.writer import writing_bag


def make_messages(frames, side):
    rng, messages = np.random.default_rng(0), []
    for index in range(frames * 4):
        head, time = bags.header(nanosec=index), bags.nanoseconds(index / 100)
        if index % 4:
            messages.append((time, "/joints", JOINT_STATE, bags.joint_state("ab", [index, 1], head=head)))
        else:
            pixels = rng.integers(0, 16, side * side, np.uint8)
            messages.append((time, "/image", IMAGE, bags.image("mono8", side, side, side, pixels, head=head)))
    return messages


MESSAGES = make_messages(40, 300)  # several chunks
EXPECTED = [(time, topic, data) for time, topic, _, data in MESSAGES]


def write_mcap(path, messages, compression="NONE", **options):
    mcap = pytest.importorskip("mcap.writer")
    with path.open("wb") as file:
        writer, channels = mcap.Writer(file, compression=mcap.CompressionType[compression], **options), {}
        writer.start("ros2")
        for time, topic, kind, data in messages:
            if topic not in channels:
                channels[topic] = writer.register_channel(topic, "cdr", writer.register_schema(kind, "", b""))
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    return path


def write_humble(path, messages):
    bags.write_ros2(path, messages, "SQLITE3")
    with closing(sqlite3.connect(data_file(path))) as database:
        database.executescript("DROP TABLE message_definitions; DROP TABLE metadata; DROP TABLE schema")
    return path


def write_unindexed(path, messages):
    indexes = pytest.importorskip("mcap.writer").IndexType.NONE
    return write_mcap(
        path, messages, "ZSTD", index_types=indexes, repeat_channels=False, repeat_schemas=False
    )


FORMS = {
    "mcap": bags.write_ros2,
    "mcap_zstd_chunks": lambda *args: bags.write_ros2(*args, "MCAP", "STORAGE"),
    "mcap_zstd_file": lambda *args: bags.write_ros2(*args, "MCAP", "FILE"),
    "mcap_zstd_messages": lambda *args: bags.write_ros2(*args, "MCAP", "MESSAGE"),
    "lz4.mcap": lambda *args: write_mcap(*args, "LZ4"),
    "unchunked.mcap": lambda *args: write_mcap(*args, use_chunking=False),
    "unindexed.mcap": write_unindexed,
    "sqlite": lambda *args: bags.write_ros2(*args, "SQLITE3"),
    "sqlite_zstd_file": lambda *args: bags.write_ros2(*args, "SQLITE3", "FILE"),
    "sqlite_zstd_messages": lambda *args: bags.write_ros2(*args, "SQLITE3", "MESSAGE"),
    "humble": write_humble,
    "plain.bag": bags.write_ros1,
    "lz4.bag": lambda *args: bags.write_ros1(*args, "LZ4"),
    "bz2.bag": lambda *args: bags.write_ros1(*args, "BZ2"),
}


def data_file(path):
    return next(file for file in path.iterdir() if file.suffix != ".yaml") if path.is_dir() else path


def read(path, topics=("/image", "/joints")):
    with open_bag(path) as bag:
        return [(time, topic, bytes(data)) for time, topic, data in bag.messages(topics)], bag


@pytest.mark.parametrize("form", FORMS)
def test_a_bag_reads_whole_and_when_cut_off_reads_its_start(form, tmp_path):
    path = FORMS[form](tmp_path / form, MESSAGES)
    before = sorted(tmp_path.rglob("*"))
    for entry in {path, data_file(path)}:
        messages, bag = read(entry)
        assert is_bag(entry) and messages == EXPECTED and not bag.problems
        assert bag.topics == {"/image": Topic(IMAGE, 40), "/joints": Topic(JOINT_STATE, 120)}
    assert sorted(tmp_path.rglob("*")) == before

    whole = data_file(path).read_bytes()
    data_file(path).write_bytes(whole[: len(whole) * 7 // 10 + 1])
    messages, bag = read(path)
    assert len(messages) > len(EXPECTED) // 2 and messages == EXPECTED[: len(messages)]
    assert "cut off" in bag.problems[-1]


@pytest.mark.parametrize("form", ["mcap", "sqlite", "plain.bag"])
def test_messages_written_topic_by_topic_come_in_order_of_time(form, tmp_path):
    path = FORMS[form](tmp_path / form, sorted(MESSAGES, key=lambda message: message[1]))
    assert read(path)[0] == EXPECTED
    assert read(path, ["/joints"])[0] == [message for message in EXPECTED if message[1] == "/joints"]


@pytest.fixture
def split(tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    for number in range(16):
        write_mcap(folder / f"run_{number}.mcap", MESSAGES[number * 10 :][:10])
    names = "".join(f"  - run_{number}.mcap\n" for number in range(16))
    (folder / "metadata.yaml").write_text(f"rosbag2_bagfile_information:\n  relative_file_paths:\n{names}")
    return folder


@pytest.mark.parametrize("metadata", [None, "", "{[", "- 1"])
def test_a_split_bag_reads_in_order_with_or_without_its_metadata(split, metadata):
    messages, bag = read(split / "metadata.yaml")
    assert messages == EXPECTED and not bag.problems
    (split / "metadata.yaml").unlink()
    if metadata is not None:
        (split / "metadata.yaml").write_text(metadata)
    messages, bag = read(split)
    assert messages == EXPECTED and "metadata.yaml" in bag.problems[0]


def test_lyricals_splits_read_in_order_without_their_metadata(split):
    (split / "metadata.yaml").unlink()
    for number in range(16):
        (split / f"run_{number}.mcap").rename(split / f"{number}_run_2_2027_01_04-11_30_{59 - number}.mcap")
    messages, bag = read(split)
    assert messages == EXPECTED and len(bag.problems) == 1
    write_mcap(split / "16_other_2027_01_04-11_31_00.mcap", MESSAGES[:4])
    with pytest.raises(InputError, match="several recordings"):
        read(split)


def test_a_missing_or_empty_split_is_named(split):
    (split / "run_3.mcap").unlink()
    (split / "run_15.mcap").write_bytes(b"")
    messages, bag = read(split)
    assert messages == EXPECTED[:30] + EXPECTED[40:150]
    assert bag.problems == ["run_3.mcap is missing", "run_15.mcap is empty or not a bag"]


def test_a_folder_of_unrelated_bags_is_not_taken_for_one(tmp_path):
    for name in ("monday.bag", "tuesday.bag"):
        bags.write_ros1(tmp_path / name, MESSAGES[:4])
    with pytest.raises(InputError, match="several recordings"):
        read(tmp_path)


def test_what_a_killed_recorder_left_in_its_write_ahead_log_is_read(tmp_path):
    path = bags.write_ros2(tmp_path / "live", MESSAGES[:4], "SQLITE3")
    with closing(sqlite3.connect(data_file(path), isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        time, _, data = EXPECTED[4]
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)", (time, data))
        killed = shutil.copytree(path, tmp_path / "killed? #1")
    assert read(killed)[0] == EXPECTED[:5]


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", MESSAGES)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    messages, bag = read(path)
    assert set(messages) < set(EXPECTED) and messages[-1] == EXPECTED[-1] and bag.problems


@pytest.mark.parametrize("compression", ["zstd", "lz4", "bz2"])
def test_a_chunk_unpacks_across_frames_and_is_refused_past_the_limit(compression, monkeypatch):
    compress = importlib.import_module(codecs._DECOMPRESSORS[compression][0]).compress
    monkeypatch.setattr(codecs, "_STEP_BYTES", 1000)
    monkeypatch.setattr(codecs, "MAX_RECORD_BYTES", 10_000)
    assert codecs.unpacked(compress(b"a" * 5000) + compress(b"b"), compression) == b"a" * 5000 + b"b"
    with pytest.raises(ValueError, match=compression):
        codecs.unpacked(compress(bytes(20_000)), compression)


@pytest.mark.parametrize("form", FORMS)
def test_fuzzed_bags_are_read_or_refused(form, tmp_path):
    path = data_file(FORMS[form](tmp_path / form, make_messages(3, 4)))
    whole, rng, readable = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0), 0
    telling = np.flatnonzero((whole != 0) & (whole != 32))  # most of a small bag is padding
    for round_ in range(80):
        data = whole[: rng.integers(len(whole))].copy() if round_ % 4 == 0 else whole.copy()
        if round_ % 4:
            data[(rng.choice(telling, 2) + rng.integers(0, 8, 2)) % len(data)] = rng.choice(
                [0, 255, round_], 2
            )
        path.write_bytes(data.tobytes())
        try:
            readable += bool(read(path)[0])
        except InputError as error:
            assert str(path) in str(error)
    assert readable or form.endswith("_file")


@pytest.mark.parametrize("form", ["mcap_zstd_chunks", "sqlite", "plain.bag"])
def test_memory_does_not_grow_with_the_bag(form, tmp_path):
    def peak(repeats):
        longer = ((t + n * 10**10, *rest) for n in range(repeats) for t, *rest in MESSAGES)
        path = FORMS[form](tmp_path / f"{repeats}{form}", longer)
        tracemalloc.start()
        with open_bag(path) as bag:
            assert sum(1 for _ in bag.messages(bag.topics)) == repeats * len(MESSAGES)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(10) < peak(1) + 2**20


@pytest.mark.parametrize("compressed", [False, True])
def test_rosbags_reads_what_we_write(compressed, tmp_path):
    from rosbags.highlevel import AnyReader

    with writing_bag(tmp_path / "out", compressed=compressed) as write:
        for time, topic, kind, data in MESSAGES:
            write(topic, kind, time, data)
    with AnyReader([tmp_path / "out"]) as reader:
        assert [(t, c.topic, c.msgtype, bytes(data)) for c, t, data in reader.messages()] == MESSAGES
