from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse("package.xml").getroot()
TRANSFER = ["scikit-learn>=1.3.1"]
DASK = ["dask[distributed]>=2024.1"]

setup(
    name="rl_robot",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license=manifest.findtext("license"),
    packages=find_packages(include=["rl_robot*"]),
    package_data={
        "rl_robot": [
            "py.typed",
            "worlds/builtin/*.*",
            "worlds/builtin/tables/*",
            "worlds/pacman/mazes/*",
            "experiments/*/builtin/*",
        ],
        "rl_robot.views.report": ["page.*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rl_robot"]),
        ("share/rl_robot", ["package.xml"]),
        ("share/rl_robot/launch", glob("launch/*.py")),
        ("share/rl_robot/config", glob("config/*.*")),
        ("share/rl_robot/config/bandits", glob("config/bandits/*.yaml")),
        # As data files, these are found by `ros2 run` under both colcon and pip.
        ("lib/rl_robot", glob("scripts/*")),
    ],
    # ROS 2 from apt runs on Python 3.12 and numpy 1.26, so the lower bounds stay that old.
    python_requires=">=3.12",
    install_requires=[
        "filelock>=3.12",
        "gymnasium>=1.0",
        "jinja2>=3.0",
        "joblib>=1.4",
        "matplotlib>=3.7.3",
        "numba>=0.60",
        "numpy>=1.26",
        "pillow>=10.1",
        "pyyaml>=6.0.1",
        "scipy>=1.11.2",
        "tqdm>=4.57",
    ],
    extras_require={
        "test": [
            "psutil",
            "pytest>=9",
            "pytest-timeout>=2.2",
            "pytest-xdist>=3.2",
            "selenium>=4.11",
            *DASK,
            *TRANSFER,
        ],
        "dask": DASK,
        "transfer": TRANSFER,
        "lint": ["ruff", "mypy", "import-linter", "types-PyYAML"],
    },
    entry_points={"console_scripts": ["rl-robot = rl_robot.cli.main:program"]},
)
