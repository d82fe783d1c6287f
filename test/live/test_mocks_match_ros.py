"""The mocked topics are worth only as much as their likeness to rclpy."""

from functools import partial
from importlib import import_module

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rclpy import qos
from std_msgs.msg import Int32

from rl_robot.testing import MockRos, primitives
from rl_robot.testing.messages import MESSAGE_MODULES, Message
from support.rig import Rig

TYPES = [(m, name) for m, types in MESSAGE_MODULES.items() for name in types if m.endswith("msg")]


def assert_alike(mock, real):
    for field, value in vars(mock).items():
        if isinstance(value, Message):
            assert type(getattr(real, field)).__name__ == type(value).__name__
        elif isinstance(value, list):
            assert list(getattr(real, field)) == value
        else:
            assert (type(getattr(real, field)), getattr(real, field)) == (type(value), value)


@pytest.mark.parametrize(("module", "name"), TYPES)
def test_fields_and_defaults(module, name):
    assert_alike(MESSAGE_MODULES[module][name](), getattr(import_module(module), name)())


def test_the_same_qos_pairs_connect(tmp_path):
    kinds = [(r, d) for r in ("RELIABLE", "BEST_EFFORT") for d in ("VOLATILE", "TRANSIENT_LOCAL")]

    def profile(module, kind):
        reliability, durability = (
            module.ReliabilityPolicy[kind[0]],
            module.DurabilityPolicy[kind[1]],
        )
        return module.QoSProfile(depth=1, reliability=reliability, durability=durability)

    with Rig(tmp_path, {}) as rig:
        for number, offered in enumerate(kinds):
            publisher = rig.probe.create_publisher(Int32, f"t{number}", profile(qos, offered))
            matches = 0
            for asked in kinds:
                rig.listen(Int32, f"t{number}", lambda _: None, profile(qos, asked))
                matches += profile(primitives, offered).satisfies(profile(primitives, asked))
                rig.wait(lambda p=publisher, n=matches: p.get_subscription_count() >= n, "a match")
                assert publisher.get_subscription_count() == matches


def collect_message_infos(create_node, message_type, spin_until):
    """Two messages of one publisher and one of another, and the ids of both publishers."""
    node, infos = create_node(), []
    node.create_subscription(message_type, "info", lambda _, info: infos.append(info), 10)
    first, second = (node.create_publisher(message_type, "info", 10) for _ in range(2))
    spin_until(lambda: first.get_subscription_count() and second.get_subscription_count())
    for count, publisher in enumerate([first, first, second], 1):
        publisher.publish(message_type())
        spin_until(lambda count=count: len(infos) == count)
    publishers = node.get_publishers_info_by_topic(node.resolve_topic_name("info"))
    return infos, {bytes(publisher.endpoint_gid) for publisher in publishers}


def test_message_info_has_same_fields_and_numbering(tmp_path):
    with Rig(tmp_path, {}) as rig:
        real = collect_message_infos(lambda: rig.probe, Int32, lambda done: rig.wait(done, "info"))
    with MockRos() as ros:
        create_node = partial(ros.load("rclpy").create_node, "node")
        mocked = collect_message_infos(create_node, ros.load("std_msgs.msg").Int32, ros.spin_until)
    assert real[0][0].keys() | {"publisher_gid"} == mocked[0][0].keys()  # Jazzy lacks that one.
    for infos, publisher_ids in real, mocked:
        assert [info["publication_sequence_number"] for info in infos] == [1, 2, 1]
        if "publisher_gid" in infos[0]:
            assert {info["publisher_gid"]["data"] for info in infos} == publisher_ids
