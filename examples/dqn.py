"""Train Stable-Baselines3's DQN to avoid obstacles in-process, then run it on the ROS nodes.

pip install stable-baselines3
python examples/dqn.py
"""

import gymnasium
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import rl_robot.envs  # noqa: F401

TASK = {"config": "avoid", "observations": "continuous"}

rehearsal = Monitor(gymnasium.make("rl_robot/Robot-v0", **TASK))
model = DQN("MlpPolicy", rehearsal, 1e-3, gamma=0.9, target_update_interval=250, seed=0)
model.exploration_rate = 1.0
print("at random:", evaluate_policy(model, rehearsal, 5, deterministic=False)[0])
model.learn(15_000)
print("in-process:", evaluate_policy(model, rehearsal, 5)[0])

# For a real robot, launch it with learner:=false, and give no config here.
with Monitor(gymnasium.make("rl_robot/RosRobot-v0", **TASK)) as robot:
    print("on the nodes:", evaluate_policy(model, robot, 5)[0])
