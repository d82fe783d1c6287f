import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from std_msgs.msg import Bool

from rl_robot.ros import messages
from support.rig import Rig
from support.scenarios import imitation_of

_GUARD_SUBSCRIPTIONS = 2  # Those that match a reliable, volatile publisher.


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": "corridor", "clock_speed": 1}) as rig:
        rig.start("sim_base", "guard")
        rig.arm()
        yield rig


def create_button(rig, topic, qos=messages.RELIABLE):
    button = rig.probe.create_publisher(Bool, topic, qos)
    rig.wait(lambda: button.get_subscription_count() >= _GUARD_SUBSCRIPTIONS, "the guard")
    return button


def repeat_false(rig, button):
    """Returns a list that grows with each message."""
    sent = []

    def publish():
        button.publish(Bool(data=False))
        sent.append(False)
        rig.after(0.02, publish)

    publish()
    rig.wait(lambda: len(sent) > 10, "the idle button")
    return sent


def wait_for_more(rig, sent):
    count = len(sent)
    rig.wait(lambda: len(sent) > count + 20, "more messages of the idle button")


def test_idle_button_does_not_release_service_stop(rig):
    sent = repeat_false(rig, create_button(rig, "rl/estop"))
    assert rig.require_reply("rl/estop").success
    wait_for_more(rig, sent)
    assert "emergency stop" in rig.require_reply("rl/start").message
    assert rig.require_reply("rl/reset").success
    rig.arm()


@pytest.mark.parametrize("topic", ["rl/estop", "bumper"])
def test_pressed_button_holds_against_idle_button_and_reset(rig, topic):
    sent, button = repeat_false(rig, create_button(rig, topic)), create_button(rig, topic)
    button.publish(Bool(data=True))
    rig.wait(lambda: "rl/start" in rig.diagnosis, "the stop")
    rig.wait(lambda: len(sent) > 100, "over a second of the idle button")
    assert "still signalled" in rig.require_reply("rl/start").message
    assert not rig.require_reply("rl/reset").success
    button.publish(Bool(data=False))
    rig.wait(lambda: rig.require_reply("rl/reset").success, "the reset", timeout=10)
    rig.arm()


def test_stale_latched_false_keeps_stored_stop(rig):
    stale = create_button(rig, "rl/estop", messages.LATCHED)
    stale.publish(Bool(data=False))
    assert rig.require_reply("rl/estop").success
    rig.wait(lambda: any(rig.folder.glob("ros_home/rl_robot/*.estop")), "the stored stop")
    rig.restart("guard")
    rig.diagnosis = ""
    rig.wait(lambda: "emergency stop" in rig.diagnosis, "the new guard", timeout=30)
    wait_for_more(rig, repeat_false(rig, stale))
    assert "emergency stop" in rig.require_reply("rl/start").message


@pytest.mark.parametrize("states", [(True, False), (False, True)])
def test_new_guard_hears_every_latched_button(rig, states):
    rig.kill("guard")
    for is_pressed in states:
        rig.probe.create_publisher(Bool, "rl/estop", messages.LATCHED).publish(
            Bool(data=is_pressed)
        )
    rig.start("guard")
    rig.wait(lambda: "emergency stop" in rig.diagnosis, "the stop")


def test_emergency_stop_calls_create3_e_stop(tmp_path):
    types = pytest.importorskip("irobot_create_msgs.srv", reason="it comes only with a TurtleBot4")
    requests = []

    def respond(request, response):
        requests.append(request.e_stop_on)
        response.success = True
        return response

    with Rig(tmp_path, imitation_of("turtlebot4") | {"clock_speed": 1}) as rig:
        rig.start("sim_base", "guard", world="office", hazard_topic="hazard_detection")
        rig.arm()
        assert "may still move" in rig.require_reply("rl/estop").message
        rig.probe.create_service(types.EStop, "e_stop", respond)
        rig.wait(lambda: requests, "the repeated request")
        assert rig.require_reply("rl/estop").success
        assert set(requests) == {True}
        assert rig.require_reply("rl/reset").success
        rig.wait(lambda: requests[-1] is False, "the release")
