import json
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed")

from std_msgs.msg import String

from rl_robot import compare_bandits
from rl_robot.ros import messages
from rl_robot.ros.runner import node_command
from rl_robot.simulators.children import child
from support.bandit_log import credited, require_a_switch_of_routes
from support.leftovers import leftovers
from support.rig import Rig


def started(rig, name, settings, *arguments):
    return child(node_command(name, settings, ["-r", f"__ns:={rig.namespace}", *arguments]), {})


def heard_on(rig, topic, qos=messages.RELIABLE):
    heard = []
    rig.listen(String, topic, lambda message: heard.append(json.loads(message.data)), qos)
    return heard


def repeat_until(rig, topic, fields, condition):
    """As a client must, since discovery and restarts lose messages."""

    def send():
        if not condition():
            rig.publisher(String, topic).publish(String(data=json.dumps(fields)))
            rig.after(0.05, send)

    send()
    rig.wait(condition, f"an answer to {fields}")


def test_a_client_loses_nothing_to_kill_9(tmp_path):
    Path("arms.yaml").write_text("/**:\n  ros__parameters:\n    arms: [Wave, beep]\n")
    with Rig(tmp_path, {}) as rig:
        pulls, receipts = heard_on(rig, "bandit/arm"), heard_on(rig, "bandit/receipt")

        def ask(name):
            pulls.clear()
            repeat_until(rig, "bandit/request", {"id": name}, lambda: answer(pulls, id=name))
            return answer(pulls, id=name)

        def report(pull, reward):
            fields = {"pull": pull["pull"], "reward": reward}
            repeat_until(rig, "bandit/reward", fields, lambda: answer(receipts, pull=pull["pull"]))
            return answer(receipts, pull=pull["pull"])["status"]

        with started(rig, "bandit", {"epsilon": 1}, "--params-file", "arms.yaml") as bandit:
            first, second, third = map(ask, "abc")
            assert report(second, float("nan")) == "refused"
            report(third, 3)
            bandit.kill()
        with started(rig, "bandit", {"epsilon": 1}, "--params-file", "arms.yaml"):
            assert ask("a") == first
            report(first, 1)
            receipts.clear()
            assert report(third, 99) == "repeat"
            shown = heard_on(rig, "bandit/estimates", messages.LATCHED)
            rig.wait(lambda: answer(shown, rewards=2), "the estimates")
    earned = [(first["arm"] == arm) + 3 * (third["arm"] == arm) for arm in ("Wave", "beep")]
    assert (shown[-1]["earned"], shown[-1]["waiting"]) == (earned, [second["pull"]])


def answer(heard, **wanted):
    return next((fields for fields in heard if wanted.items() <= fields.items()), None)


@pytest.mark.slow
def test_kill_9_in_full_flow_changes_nothing(tmp_path):
    settings = {"arms": 5, "agent": "thompson", "steps": 120}
    with Rig(tmp_path, {}) as rig, started(rig, "bandit_arms", settings) as arms:
        for until in (20, 60):
            with started(rig, "bandit", settings | {"out": "run"}) as bandit:
                rig.wait(lambda n=until: len(credited()) >= n, "rewards")
                bandit.kill()
        with started(rig, "bandit", settings | {"out": "run"}):
            rig.wait(lambda: arms.poll() is not None, "the last reward")
    curves = compare_bandits(runs=1, **settings)["thompson"]
    assert [reward for _, reward in credited()] == pytest.approx(curves.reward)


def run_command(*arguments):
    command = [sys.executable, "-m", "rl_robot", "bandit", *arguments, "--out", "run", "--json"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert leftovers() == {}
    return json.loads(ran.stdout)


@pytest.mark.slow
def test_the_command_runs_the_nodes_on_simulated_arms():
    assert run_command("two-arms", "--nodes", "--steps", "20")["rewards"] == len(credited()) == 20


@pytest.mark.slow
def test_the_command_runs_the_shipped_routes():
    run_command("routes")
    require_a_switch_of_routes()
